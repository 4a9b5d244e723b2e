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
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.RowFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the events of one DataSource from its entries. */
public record Events(String dataSource, Naming naming, RowFactory rows, Traces traces) {

    public Events(String dataSource, Naming naming, RowFactory rows) {
        this(dataSource, naming, rows, Traces.NONE);
    }

    public Events with(Traces other) {
        return new Events(dataSource, naming, rows, other);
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
        @Nullable Object[] keyed = change.after() != null ? change.after() : change.before();
        if (keyed != null) {
            builder.key(key(layout, keyed));
        }
        if (!layout.keysOnly()) {
            builder.before(row(layout, change.before())).after(row(layout, change.after()));
        }
        if (change.rowId() != null) {
            builder.rowId(change.rowId());
        }
        return builder.build();
    }

    private @Nullable Row row(Layout layout, @Nullable Object @Nullable [] values) {
        return values == null ? null : rows.of(layout.columns().toArray(new String[0]), values);
    }

    private Row key(Layout layout, @Nullable Object[] values) {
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
