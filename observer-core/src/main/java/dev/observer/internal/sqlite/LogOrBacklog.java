package dev.observer.internal.sqlite;

import dev.observer.internal.delivery.Backlog;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Recent;

/** Sends what is published after a commit to the backlog, or to the log in the file if there is one. */
final class LogOrBacklog implements Publisher.Destination {

    private final Journal journal;
    private final Recent recent;
    private final Backlog backlog;

    LogOrBacklog(Journal journal, Recent recent, Backlog backlog) {
        this.journal = journal;
        this.recent = recent;
        this.backlog = backlog;
    }

    // With a log in the file only gaps and attached databases' DDL come this way, and must reach every process.
    @Override
    public void accept(Chunk chunk) {
        if (!journal.exists() || chunk.entries().stream().anyMatch(Entry.Change.class::isInstance)) {
            recent.add(chunk);
            backlog.add(chunk);
            return;
        }
        journal.logLater(
                chunk,
                draft -> chunk.entries().forEach(entry -> {
                    if (entry instanceof Entry.Reshape reshape) {
                        draft.add(reshape.at(draft.nextOrdinal()));
                    } else {
                        draft.gap(entry.tables(), ((Entry.Gap) entry).reason());
                    }
                }));
    }

    @Override
    public boolean takesOver(Step step) {
        if (!step.attachment().isMain() || !step.catalog().hasLog()) {
            return false;
        }
        journal.found();
        if (journal.isOn()) {
            // Any write to the log first compares the schema with the one that the log has stored.
            journal.logLater("schema", draft -> {});
        }
        return journal.isOn();
    }
}
