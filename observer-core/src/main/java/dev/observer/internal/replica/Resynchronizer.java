package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.schema.Layout;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes some of the target's tables equal to a snapshot, within one transaction of the target. It writes only what differs. */
final class Resynchronizer {
    /** Up to this many surplus rows that others still refer to are handled one by one, and so can make way for new ones. */
    private static final int MOST_SURPLUS_HELD = 10_000;

    /** Past this many rows that wait for a parent, they are found again in the snapshot rather than kept in memory. */
    private static final int MOST_WAITING = 2 * MOST_SURPLUS_HELD;

    /** And so they are past this many bytes. */
    private static final long MOST_WAITING_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private final Target target;
    private final SchemaCheck.SchemaMatch fit;
    private final List<TableWriter> writers;
    private final Applier applier;
    private final SinkContext session;

    /** The snapshot's keys, for a table that has rows; or its whole rows, for a table without a key. */
    private final Map<TableWriter, Stage> staged = new HashMap<>();

    private final List<Stage> stages = new ArrayList<>();
    private final Map<TableWriter, KeylessResync> keyless = new LinkedHashMap<>();
    private final Map<TableWriter, Long> counts = new HashMap<>();
    private final Map<TableApplier, Long> waitingBytes = new HashMap<>();
    private long corrected;
    private boolean forgotRows;

    /** The writers are those of the snapshot's tables, parents first. */
    Resynchronizer(
            Target target,
            SchemaCheck.SchemaMatch fit,
            List<TableWriter> writers,
            Applier applier,
            SinkContext session) {
        this.target = target;
        this.fit = fit;
        this.writers = writers;
        this.applier = applier;
        this.session = session;
    }

    /** Returns how many rows it inserted, updated or deleted. */
    long resync(SnapshotFile snapshot) throws SQLException, IOException {
        createStages();
        if (!staged.isEmpty()) {
            snapshot.read(this::stage);
        }
        // First the surplus, since it may hold unique values that the snapshot's rows need.
        List<Surplus> left = removeSurplus();
        snapshot.read(this::copy);
        if (forgotRows) {
            snapshot.read((layout, rows) -> correct(applier.table(layout), rows, true));
        }
        removeInBulk(left);
        applier.settle();
        for (KeylessResync table : keyless.values()) {
            corrected += table.addMissing();
        }
        boolean mayCascade = corrected > 0
                && staged.keySet().stream()
                        .flatMap(writer -> writer.parents().stream())
                        .anyMatch(reference -> reference.follows() || reference.cascades());
        if (mayCascade) {
            // A parent that was written later may have changed a row that had been found equal.
            snapshot.read((layout, rows) -> correct(applier.table(layout), rows, true));
            applier.settle();
        }
        applier.finish();
        requireCounts();
        if (mayCascade || fit.triggers().exist()) {
            requireSameValues(snapshot);
        }
        for (Stage stage : stages) {
            stage.drop();
        }
        return corrected;
    }

    private void createStages() throws SQLException {
        for (TableWriter writer : writers) {
            Mapping mapping = writer.mapping();
            if (mapping.isKeyless()) {
                Stage rows = newStage(writer, mapping.fields());
                staged.put(writer, rows);
                keyless.put(writer, new KeylessResync(target, writer, rows));
            } else if (!writer.isEmpty()) {
                staged.put(writer, newStage(writer, mapping.keyFields()));
            }
        }
    }

    private Stage newStage(TableWriter writer, List<TargetTable.Field> fields) throws SQLException {
        Stage stage = new Stage(target, writer, fields);
        stages.add(stage);
        return stage;
    }

    private void stage(Layout layout, List<@Nullable Object[]> rows) throws SQLException {
        session.check();
        TableWriter writer = applier.table(layout).writer();
        Stage stage = staged.get(writer);
        if (stage != null) {
            Mapping mapping = writer.mapping();
            List<List<@Nullable Object>> values = new ArrayList<>();
            for (@Nullable Object[] row : rows) {
                values.add(
                        mapping.isKeyless()
                                ? mapping.values(row)
                                : mapping.key(row).values());
            }
            stage.add(values);
        }
    }

    /** Returns what is too much to keep in memory until its children have found other parents. */
    private List<Surplus> removeSurplus() throws SQLException {
        for (KeylessResync table : keyless.values()) {
            corrected += table.removeSurplus();
        }
        List<Surplus> childrenFirst = new ArrayList<>();
        for (int i = writers.size() - 1; i >= 0; i--) {
            TableWriter writer = writers.get(i);
            Stage keys = staged.get(writer);
            if (keys != null && !writer.mapping().isKeyless()) {
                Surplus surplus = new Surplus(
                        target, writer, newStage(writer, writer.mapping().keyFields()), keys);
                corrected += surplus.size();
                if (surplus.size() > 0) {
                    surplus.removeUnreferenced(fit.children(writer));
                    childrenFirst.add(surplus);
                }
            }
        }
        Map<TableWriter, List<NetChange>> left = new HashMap<>();
        int room = MOST_SURPLUS_HELD;
        for (Surplus surplus : childrenFirst) {
            List<NetChange> keys = surplus.left(room + 1);
            room -= keys.size();
            if (room < 0) {
                return childrenFirst;
            }
            left.put(surplus.writer(), keys);
        }
        left.forEach(
                (writer, keys) -> ((TableApplier) applier.table(writer.mapping().layout()))
                        .effect()
                        .postpone(keys));
        return List.of();
    }

    private void removeInBulk(List<Surplus> childrenFirst) throws SQLException {
        applier.retryRows();
        for (Surplus surplus : childrenFirst) {
            TableWriter writer = surplus.writer();
            if (!applier.cascades(writer).isEmpty()) {
                throw new CannotApplyException("deletes from table " + writer.name() + " may cascade to other tables");
            }
            if (!surplus.removeAll()) {
                for (Surplus other : childrenFirst) {
                    other.dropParents();
                }
                if (!surplus.removeAll()) {
                    throw Refusal.explain(target, writer, target.lastRefusal(), List.of(), List.of());
                }
            }
        }
    }

    private void copy(Layout layout, List<@Nullable Object[]> rows) throws SQLException {
        TableChanges table = applier.table(layout);
        TableWriter writer = table.writer();
        counts.merge(writer, (long) rows.size(), Long::sum);
        rows.forEach(row -> applier.sequences().note(writer.mapping(), row));
        int waited = table instanceof TableApplier keyed ? keyed.effect().waiting() : 0;
        correct(table, rows, staged.containsKey(writer));
        if (table instanceof TableApplier keyed && keyed.effect().waiting() > waited) {
            long average = rows.stream().mapToLong(HeapSize::ofValue).sum() / rows.size();
            long bytes = waitingBytes.merge(keyed, average * (keyed.effect().waiting() - waited), Long::sum);
            if (keyed.effect().waiting() > MOST_WAITING || bytes > MOST_WAITING_BYTES) {
                corrected -= keyed.effect().takeWaiting(false).size();
                waitingBytes.remove(keyed);
                forgotRows = true;
            }
        }
    }

    private void correct(TableChanges changes, List<@Nullable Object[]> sourceRows, boolean mayExist)
            throws SQLException {
        session.check();
        if (!(changes instanceof TableApplier table)) {
            return;
        }
        List<NetChange> rows = convert(table.writer().mapping(), sourceRows);
        int[] differences = new int[rows.size()];
        Arrays.fill(differences, RowComparer.MISSING);
        if (mayExist) {
            // If a value is refused here, writing the rows finds out which.
            target.attempt(() -> {
                System.arraycopy(table.comparer().compare(rows), 0, differences, 0, differences.length);
                return true;
            });
        }
        for (int i = 0; i < differences.length; i++) {
            NetChange row = rows.get(i);
            if (table.comparer().isInKey(differences[i])) {
                table.writer().move(row.key(), row.key());
            }
            if (differences[i] != RowComparer.SAME) {
                table.effect().put(differences[i] == RowComparer.MISSING ? row : row.inPlace());
                corrected++;
            }
        }
        table.flush();
    }

    private static List<NetChange> convert(Mapping mapping, List<@Nullable Object[]> rows) throws SQLException {
        List<NetChange> converted = new ArrayList<>(rows.size());
        for (@Nullable Object[] row : rows) {
            converted.add(new NetChange(mapping.key(row), mapping.values(row), null, false, null));
        }
        return converted;
    }

    private void requireCounts() throws SQLException {
        for (TableWriter writer : writers) {
            long expected = counts.getOrDefault(writer, 0L);
            long found = writer.count();
            if (found != expected) {
                throw fit.triggers().reach(writer)
                        ? fit.triggers().changedRows(writer)
                        : new CannotApplyException(
                                "table " + writer.name() + " of the target would have " + found
                                        + " rows for the source's " + expected
                                        + ". Look for a cascade, a key or a collation that the source lacks.",
                                writer.source());
            }
        }
    }

    private void requireSameValues(SnapshotFile snapshot) throws SQLException, IOException {
        for (Map.Entry<TableWriter, KeylessResync> table : keyless.entrySet()) {
            Optional<TargetTable.Field> column = table.getValue().difference();
            if (column.isPresent()) {
                throw changed(table.getKey(), column.get());
            }
        }
        snapshot.read((layout, rows) -> {
            session.check();
            if (applier.table(layout) instanceof TableApplier table) {
                Mapping mapping = table.writer().mapping();
                for (int difference : table.comparer().compare(convert(mapping, rows))) {
                    if (difference != RowComparer.SAME) {
                        throw changed(
                                table.writer(),
                                difference == RowComparer.MISSING
                                        ? mapping.keyFields().get(0)
                                        : table.comparer().column(difference));
                    }
                }
            }
        });
    }

    private RuntimeException changed(TableWriter writer, TargetTable.Field column) {
        return fit.triggers().exist()
                ? fit.triggers().changedColumn(writer, column)
                : new CannotApplyException(
                        "a foreign key of the target changes column \"" + column.name() + "\" of table " + writer.name()
                                + ". Correct the source's rows that break it, or drop it.",
                        writer.source());
    }
}
