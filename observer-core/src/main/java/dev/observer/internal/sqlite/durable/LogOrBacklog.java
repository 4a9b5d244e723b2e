package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.log.MemoryHistory;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.change.CommitSequencer;

/** Sends what is published after a commit to the backlog, or to the log in the file if there is one. */
public final class LogOrBacklog implements CommitSequencer.Destination {

    private final StoredLog journal;
    private final MemoryHistory recent;
    private final Backlog backlog;

    public LogOrBacklog(StoredLog journal, MemoryHistory recent, Backlog backlog) {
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
                    if (entry instanceof Entry.Ddl reshape) {
                        draft.add(reshape.at(draft.nextOrdinal()));
                    } else {
                        draft.gap(entry.tables(), ((Entry.Gap) entry).reason());
                    }
                }));
    }

    @Override
    public boolean takesOver(SchemaStep step) {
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
