package dev.observer.fault;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps a copy of the table by live events alone, and notes each that does not follow from the last. */
final class Witness {
    final Map<Object, Object> rows = new ConcurrentHashMap<>();
    final List<String> faults = new CopyOnWriteArrayList<>();
    final List<String> gaps = new CopyOnWriteArrayList<>();
    final AtomicLong changes = new AtomicLong();
    final AtomicLong idChecksum = new AtomicLong();
    private List<String> columns = List.of("id", "n");

    @ChangeListener(tables = "w")
    void on(DatabaseEvent event) {
        if (event instanceof ChangesMissed missed) {
            gaps.add(missed.reason());
        } else if (event instanceof SchemaChange change) {
            columns = change.columnsAfter();
        } else if (event instanceof RowChange change) {
            Object id = change.key().get("id");
            Object known = change.after() == null
                    ? rows.remove(id)
                    : rows.put(id, change.after().get("n"));
            Row row = change.after() != null ? change.after() : change.before();
            if (!Objects.equals(
                            known,
                            change.before() == null ? null : change.before().get("n"))
                    || !List.copyOf(row.asMap().keySet()).equals(columns)) {
                faults.add(TestApp.text(change) + " after n=" + known + " and " + columns);
            }
            idChecksum.addAndGet(change.id().hashCode());
            changes.incrementAndGet();
        }
    }
}
