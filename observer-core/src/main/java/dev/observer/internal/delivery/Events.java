package dev.observer.internal.delivery;

import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Contexts;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MappedTimes;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes the events of one DataSource from its entries. */
public final class Events {

    private final String dataSource;
    private final Naming naming;
    private final RowFactory rows;
    private final Traces traces;
    private final MappedTimes times;
    private final Map<TableName, RowFactory> rowsByTable = new ConcurrentHashMap<>();

    public Events(String dataSource, Naming naming, RowFactory rows, MappedTimes times, Traces traces) {
        this.dataSource = dataSource;
        this.naming = naming;
        this.rows = rows;
        this.traces = traces;
        this.times = times;
    }

    public String dataSource() {
        return dataSource;
    }

    public Naming naming() {
        return naming;
    }

    public RowFactory rows() {
        return rows;
    }

    Traces traces() {
        return traces;
    }

    public DatabaseEvent of(Chunk chunk, Entry entry) {
        if (entry instanceof Entry.Signal signal) {
            SnapshotSignal.Builder builder = placed(SnapshotSignal.builder(signal.kind()), chunk, entry);
            entry.tables().forEach(table -> builder.table(table.schema(), table.table()));
            return builder.build();
        }
        if (entry instanceof Entry.Change change) {
            return rowChange(chunk, change);
        }
        if (entry instanceof Entry.Ddl ddl) {
            return placed(SchemaChange.builder(ddl.kind(), ddl.table().table()), chunk, entry)
                    .schema(ddl.table().schema())
                    .previousTable(ddl.previousTable())
                    .columnsBefore(ddl.columnsBefore())
                    .columnsAfter(ddl.columnsAfter())
                    .requiresReread(ddl.requiresReread())
                    .build();
        }
        ChangesMissed.Builder missed = placed(ChangesMissed.builder(((Entry.Gap) entry).reason()), chunk, entry);
        // Observer's own tables are named only to those who receive nothing else.
        boolean own = entry.tables().stream().allMatch(naming().system()::holdsMessages);
        entry.tables().stream()
                .filter(table -> own || !naming().system().holdsMessages(table))
                .forEach(table -> missed.table(table.schema(), table.table()));
        return missed.build();
    }

    ChangeSet changeSet(Chunk chunk, List<RowChange> changes) {
        return placed(ChangeSet.builder(changes), chunk, chunk.lastEntry())
                .last(chunk.last())
                .build();
    }

    private RowChange rowChange(Chunk chunk, Entry.Change change) {
        Layout layout = change.layout();
        RowChange.Builder builder = placed(
                        RowChange.builder(change.operation(), layout.table().table()), chunk, change)
                .schema(layout.table().schema())
                .context(Contexts.withoutOwnValues(change.context()));
        RowFactory ofTable = rowsOf(layout.table());
        @Nullable Object[] keyed = change.after() != null ? change.after() : change.before();
        if (keyed != null) {
            builder.key(key(ofTable, layout, keyed));
        }
        if (!layout.keysOnly()) {
            builder.before(row(ofTable, layout, change.before())).after(row(ofTable, layout, change.after()));
        }
        if (change.rowId() != null) {
            builder.rowId(change.rowId());
        }
        return builder.build();
    }

    private RowFactory rowsOf(TableName table) {
        RowFactory known = rowsByTable.get(table);
        if (known != null) {
            return known;
        }
        // Tables may come and go for as long as the application runs.
        if (rowsByTable.size() > 10_000) {
            rowsByTable.clear();
        }
        return rowsByTable.computeIfAbsent(table, absent -> rows.readBy(times, table, naming));
    }

    private static @Nullable Row row(RowFactory rows, Layout layout, @Nullable Object @Nullable [] values) {
        return values == null ? null : rows.of(layout.columns().toArray(new String[0]), values);
    }

    private static Row key(RowFactory rows, Layout layout, @Nullable Object[] values) {
        String[] columns = new String[layout.key().size()];
        @Nullable Object[] key = new Object[columns.length];
        for (int i = 0; i < columns.length; i++) {
            int position = layout.key().get(i);
            columns[i] = layout.columns().get(position);
            key[i] = values[position];
        }
        return rows.of(columns, key);
    }

    private <B extends DatabaseEvent.Builder<B>> B placed(B builder, Chunk chunk, Entry entry) {
        return builder.dataSource(dataSource)
                .defaultSchema(naming.defaultSchema())
                .position(chunk.position(entry))
                .occurredAt(entry.at());
    }
}
