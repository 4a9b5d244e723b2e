package dev.observer.fault;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps a copy by live events, and notes each change that lacks the columns of its time. */
final class Witness {
    private final Copy copy = new Copy(Oracle.LIVE, Copy.Repeats.NOTHING);
    private final AtomicLong changes = new AtomicLong();
    private final Path folder;
    private volatile List<String> columns;

    Witness(Path folder) {
        this.folder = folder;
    }

    Copy copy() {
        return copy;
    }

    long changes() {
        return changes.get();
    }

    /** A live listener is promised nothing of the time when its instance is down. */
    void forget() {
        copy.forget();
        columns = null;
    }

    @ChangeListener(tables = "w")
    void on(DatabaseEvent event) {
        if (event instanceof ChangesMissed) {
            copy.apply(Copy.line(event));
            columns = null;
        } else if (event instanceof SchemaChange change) {
            columns = change.columnsAfter();
        } else if (event instanceof RowChange change) {
            Row row = change.after() != null ? change.after() : change.before();
            List<String> present = List.copyOf(row.asMap().keySet());
            if (columns != null && !present.equals(columns)) {
                copy.broken(change.id() + " has the columns " + present + " for " + columns);
            }
            columns = present;
            copy.apply(Copy.line(change));
            changes.incrementAndGet();
        }
    }

    @ChangeListener(tables = "w")
    void misbehave(ChangeSet changes) {
        Problem.meet(folder, true);
    }
}
