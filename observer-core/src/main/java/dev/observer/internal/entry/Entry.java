package dev.observer.internal.entry;

import dev.observer.Operation;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One entry of a change log, which becomes one event. */
public sealed interface Entry {

    /** Rises within a transaction. Logs leave the number after each entry's free, for {@link ChunkAssembler}. */
    long ordinal();

    Instant at();

    List<TableName> tables();

    /** The values are in the order of the layout's columns. */
    @SuppressWarnings("ArrayRecordComponent")
    record Change(
            long ordinal,
            Instant at,
            Layout layout,
            Operation operation,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after,
            @Nullable Long rowId,
            Map<String, String> context)
            implements Entry {

        @Override
        public List<TableName> tables() {
            return List.of(layout.table());
        }

        /** The first half of an update. */
        public Change asDelete() {
            return new Change(ordinal, at, layout, Operation.DELETE, before, null, null, context);
        }

        /** The second half of an update. */
        public Change asInsert() {
            return new Change(ordinal + 1, at, layout, Operation.INSERT, null, after, rowId, context);
        }
    }

    /**
     * The other parts are those of {@link SchemaChange}.
     *
     * @param renamedColumns new names by old ones; null if it is not known which columns were renamed
     * @param onlyReshapes whether it is known to have added, dropped or renamed columns, and to have rewritten no value
     */
    record Ddl(
            long ordinal,
            Instant at,
            SchemaChange.Kind kind,
            TableName table,
            @Nullable String previousTable,
            List<String> columnsBefore,
            List<String> columnsAfter,
            boolean requiresReread,
            @Nullable Map<String, String> renamedColumns,
            boolean onlyReshapes)
            implements Entry {

        /** For one who is told of only the old or the new name. To them a table's rows have come or gone. */
        public Ddl requiringReread() {
            return new Ddl(
                    ordinal, at, kind, table, previousTable, columnsBefore, columnsAfter, true, renamedColumns, false);
        }

        public Ddl at(long other) {
            return new Ddl(
                    other,
                    at,
                    kind,
                    table,
                    previousTable,
                    columnsBefore,
                    columnsAfter,
                    requiresReread,
                    renamedColumns,
                    onlyReshapes);
        }

        @Override
        public List<TableName> tables() {
            return previousTable == null
                    ? List.of(table)
                    : List.of(table, new TableName(table.schema(), previousTable));
        }
    }

    /** The parts are those of {@link SnapshotSignal}. */
    record Signal(long ordinal, Instant at, List<TableName> tables, SnapshotSignal.Kind kind) implements Entry {}

    /**
     * The other parts are those of {@link ChangesMissed}.
     *
     * @param operations all that can have happened to a table's rows. To one that is not in it, anything can
     */
    record Gap(
            long ordinal, Instant at, List<TableName> tables, String reason, Map<TableName, Set<Operation>> operations)
            implements Entry {

        /** How the reason starts where another program has written. It is stored, so it must not change. */
        public static final String OTHER_WRITER = "another program";

        public Gap(long ordinal, Instant at, List<TableName> tables, String reason) {
            this(ordinal, at, tables, reason, Map.of());
        }

        public Gap with(List<TableName> fewer) {
            return new Gap(ordinal, at, fewer, reason, operations);
        }

        /** The tables in which a listener may have missed something that it hears. */
        public List<TableName> tablesFor(BiPredicate<TableName, Operation> hears) {
            return tables.stream()
                    .filter(table -> !operations.containsKey(table)
                            || operations.get(table).stream().anyMatch(operation -> hears.test(table, operation)))
                    .toList();
        }

        /** Applications have always run beside such writers, so this gap pauses no listener. */
        public boolean isFromOtherWriter() {
            return reason.startsWith(OTHER_WRITER);
        }

        /** Whether it is one of those that PostgreSQL's tables log after the new epoch of a restore. */
        public boolean isFromRestore() {
            return reason.startsWith("the table was restored");
        }
    }
}
