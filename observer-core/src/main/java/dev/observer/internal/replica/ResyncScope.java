package dev.observer.internal.replica;

import dev.observer.Operation;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects the tables that must be resynced, by the source's names for them. All others go on with their changes. */
final class ResyncScope {
    private final SchemaCheck.SchemaMatch fit;
    private final Set<TableName> present;
    private final Set<TableName> tables = new HashSet<>();

    ResyncScope(SchemaCheck.SchemaMatch fit) {
        this.fit = fit;
        this.present = fit.sourceTables();
    }

    /** Why the entry cannot be replayed, or null. */
    static @Nullable String obstacle(Entry entry) {
        if (entry instanceof Entry.Change change) {
            return change.operation() == Operation.TRUNCATE
                    ? "table " + change.layout().table() + " was truncated"
                    : null;
        }
        return entry instanceof Entry.Gap gap ? gap.reason() : "the schema of " + entry.tables() + " has changed";
    }

    Set<TableName> tables() {
        return Set.copyOf(tables);
    }

    /** Parents first. */
    List<TableWriter> writers() {
        return fit.writers().stream()
                .filter(writer -> tables.contains(writer.source()))
                .toList();
    }

    boolean isWhole() {
        return tables.size() == present.size();
    }

    void addAll() {
        tables.addAll(present);
    }

    void add(Collection<TableName> some) {
        fit.writers().stream().filter(writer -> some.contains(writer.source())).forEach(this::add);
    }

    /** With the tables that its triggers and cascades change in ways that their own changes would not put right. */
    private void add(TableWriter writer) {
        if (tables.add(writer.source())) {
            fit.triggers().writtenBy(writer).forEach(this::add);
            List<String> key = writer.mapping().keyFields().stream()
                    .map(TargetTable.Field::name)
                    .toList();
            fit.children(writer).forEach((reference, child) -> {
                if (reference.follows() && !key.containsAll(reference.parentColumns())) {
                    add(child);
                }
            });
        }
    }

    /** Adds the tables whose shapes are not the recorded ones, or whose rows DDL on the target may have changed unseen. */
    void addAltered(
            Target target,
            TableName cursorTable,
            Map<TableName, String> recorded,
            Function<TableWriter, String> shapes,
            boolean afterDdl)
            throws SQLException {
        for (TableWriter writer : fit.writers()) {
            String shape = recorded.get(writer.name());
            if (shape == null ? afterDdl : !shape.equals(shapes.apply(writer))) {
                add(writer);
            } else if (afterDdl && mayHaveChangedUnseen(target, cursorTable, writer)) {
                add(writer);
            }
        }
    }

    private static boolean mayHaveChangedUnseen(Target target, TableName cursorTable, TableWriter writer)
            throws SQLException {
        return target.dialect().mayBeRebuilt(target.connection(), writer.name(), cursorTable)
                || (target.dialect().forgetsDroppedColumns() && !lastColumnVaries(target, writer));
    }

    // A column that was dropped and added again comes last, and has its default in every row.
    private static boolean lastColumnVaries(Target target, TableWriter writer) throws SQLException {
        Mapping mapping = writer.mapping();
        List<TargetTable.Field> columns = mapping.table().fields().stream()
                .filter(mapping.fields()::contains)
                .toList();
        TargetTable.Field last = columns.get(columns.size() - 1);
        return target.exists(
                "SELECT 1" + writer.from() + " AND NOT ("
                        + target.dialect().same(last, "(SELECT " + last.quoted() + writer.from() + " LIMIT 1)") + ")",
                TableWriter.join(mapping.scopeValue(), mapping.scopeValue()));
    }

    /** Adds the tables of the entries that cannot be replayed. */
    void addObstructed(List<Chunk> chunks) {
        for (Chunk chunk : chunks) {
            for (Entry entry : chunk.entries()) {
                if (entry.ordinal() == LogPosition.END) {
                    addAll();
                } else if (obstacle(entry) != null || isOutdated(entry)) {
                    add(entry.tables());
                }
            }
        }
    }

    private boolean isOutdated(Entry entry) {
        return entry instanceof Entry.Change change && !fit.layouts().contains(change.layout());
    }

    /** What is left of the chunks for the other tables. */
    List<Chunk> changesToOthers(List<Chunk> chunks) {
        int before = tables.size();
        addObstructed(chunks);
        if (tables.size() > before) {
            throw new CannotApplyException("another table changed while the snapshot was taken");
        }
        List<Chunk> rest = new ArrayList<>();
        for (Chunk chunk : chunks) {
            List<Entry> entries = chunk.entries().stream()
                    .filter(entry -> entry instanceof Entry.Change change
                            && present.contains(change.layout().table())
                            && !tables.contains(change.layout().table()))
                    .toList();
            if (!entries.isEmpty()) {
                rest.add(chunk.with(entries, chunk.last()));
            }
        }
        return rest;
    }
}
