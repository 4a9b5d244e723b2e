package dev.observer.internal.replica;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.durable.ConsumerSession;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the target's tables equal to a snapshot, within one transaction of the target. */
final class Resynchronizer {
    private final Target target;
    private final List<TableWriter> writers;
    private final Applier applier;
    private final ConsumerSession run;
    /** For each table that has rows, a temporary table for the snapshot's keys. */
    private final Map<TableWriter, String> stages = new LinkedHashMap<>();

    private final Map<TableWriter, Long> counts = new HashMap<>();

    Resynchronizer(Target target, List<TableWriter> writers, ConsumerSession run) {
        this.target = target;
        this.writers = writers;
        this.applier = new Applier(target, writers, true);
        this.run = run;
    }

    void resync(SnapshotFile snapshotFile) throws SQLException, IOException {
        for (TableWriter writer : writers) {
            if (!writer.isEmpty()) {
                String stage = "observer_keys_" + stages.size();
                target.execute(List.of("CREATE TEMP TABLE " + stage + " AS SELECT " + writer.keyList() + " FROM "
                        + Target.quote(writer.name()) + " WHERE false"));
                stages.put(writer, stage);
            }
        }
        if (!stages.isEmpty()) {
            // First the surplus, since it may hold unique values that the snapshot's rows need.
            snapshotFile.preview(this::stage);
            removeSurplus();
        }
        for (Chunk chunk = snapshotFile.next(); chunk != null; chunk = snapshotFile.next()) {
            write(chunk);
        }
        applier.flush();
        applier.finish();
        for (TableWriter writer : writers) {
            long expected = counts.getOrDefault(writer, 0L);
            long found = writer.count();
            if (found != expected) {
                throw new CannotApplyException(
                        "table " + writer.name() + " of the target would have " + found + " rows for the source's "
                                + expected + ". Look for a cascade, a trigger or a collation that the source lacks.");
            }
        }
    }

    private boolean stage(Chunk chunk) throws SQLException {
        run.check();
        Map<TableWriter, List<List<@Nullable Object>>> keys = new HashMap<>();
        for (Entry entry : chunk.entries()) {
            Entry.Change change = (Entry.Change) entry;
            TableWriter writer = applier.table(change.layout()).writer();
            if (stages.containsKey(writer)) {
                keys.computeIfAbsent(writer, table -> new ArrayList<>())
                        .add(writer.mapping()
                                .key(requireNonNull(change.after()))
                                .values());
            }
        }
        for (Map.Entry<TableWriter, List<List<@Nullable Object>>> table : keys.entrySet()) {
            target.batch(
                    "INSERT INTO " + stages.get(table.getKey()) + " VALUES (?"
                            + ", ?".repeat(table.getValue().get(0).size() - 1) + ")",
                    table.getValue());
        }
        return true;
    }

    private void removeSurplus() throws SQLException {
        for (Map.Entry<TableWriter, String> stage : stages.entrySet()) {
            TableWriter writer = stage.getKey();
            String surplus = writer.selectKeys() + " EXCEPT SELECT * FROM " + stage.getValue();
            if (writer.isReferenced()) {
                applier.table(writer.mapping().layout())
                        .effect()
                        .postpone(target.query(
                                surplus, writer.mapping().scopeValue(), row -> NetChange.gone(key(row), true)));
            } else {
                writer.deleteAll(surplus);
            }
        }
        target.forgetStatements();
        target.execute(
                stages.values().stream().map(stage -> "DROP TABLE " + stage).toList());
    }

    private Key key(ResultSet row) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            values.add(target.dialect().read(row, i));
        }
        return new Key(values);
    }

    private void write(Chunk chunk) throws SQLException {
        run.check();
        for (Entry entry : chunk.entries()) {
            Entry.Change change = (Entry.Change) entry;
            TableApplier table = applier.table(change.layout());
            Mapping mapping = table.writer().mapping();
            @Nullable Object[] row = requireNonNull(change.after());
            Key key = mapping.key(row);
            boolean mayExist = stages.containsKey(table.writer());
            table.effect().put(new NetChange(key, mapping.values(row), mayExist ? key : null, mayExist));
            counts.merge(table.writer(), 1L, Long::sum);
        }
        applier.flush();
    }
}
