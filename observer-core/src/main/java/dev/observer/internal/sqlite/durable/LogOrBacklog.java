package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.Backlog;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.log.MemoryHistory;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.change.CommitSequencer;

/** Sends what is published after a commit to the backlog, or to the log in the file if there is one. */
public final class LogOrBacklog implements CommitSequencer.Destination {

    private final StoredLog storedLog;
    private final MemoryHistory recent;
    private final Backlog backlog;

    public LogOrBacklog(StoredLog storedLog, MemoryHistory recent, Backlog backlog) {
        this.storedLog = storedLog;
        this.recent = recent;
        this.backlog = backlog;
    }

    // With a log in the file only gaps and attached databases' DDL come this way, and must reach every process.
    @Override
    public void accept(Chunk chunk) {
        if (!storedLog.exists() || chunk.entries().stream().anyMatch(Entry.Change.class::isInstance)) {
            recent.add(chunk);
            backlog.add(chunk);
            return;
        }
        storedLog.logLater(
                chunk,
                collector -> chunk.entries().forEach(entry -> {
                    if (entry instanceof Entry.Ddl ddl) {
                        collector.add(ddl.at(collector.nextOrdinal()));
                    } else {
                        collector.gap(entry.tables(), ((Entry.Gap) entry).reason());
                    }
                }));
    }

    @Override
    public boolean takesOver(SchemaStep step) {
        if (!step.attachment().isMain() || !step.catalog().hasLog()) {
            return false;
        }
        storedLog.found();
        if (storedLog.isOn()) {
            // Any write to the log first compares the schema with the one that the log has stored.
            storedLog.logLater("schema", collector -> {});
        }
        return storedLog.isOn();
    }
}
