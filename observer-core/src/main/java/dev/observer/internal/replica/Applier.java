package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.WriteCounter;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.replica.connection.WriteTally;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes rows to all of a replica's tables, within one transaction of the target. */
final class Applier {
    /** Past this many rows that are kept for the transaction's end, comparing the tables takes less memory. */
    private static final int MOST_HELD = 50_000;

    private final Target target;
    private final SchemaCheck.SchemaMatch fit;
    private final Set<TableName> resynced;
    private final Sequences sequences;
    private final Map<TableName, TableChanges> tables = new HashMap<>();

    /** A chunk's rows share a few layouts, which are thus compared by their columns only once. */
    private final IdentityHashMap<Layout, TableChanges> byLayout = new IdentityHashMap<>();

    /** How many rows there must be in the tables to which triggers may add some. */
    private final Map<TableWriter, Long> sizes = new HashMap<>();

    /** The rows of the source's tables in {@code resynced} come from a snapshot, and all others' from changes. */
    Applier(Target target, SchemaCheck.SchemaMatch fit, Set<TableName> resynced) throws SQLException {
        this.target = target;
        this.fit = fit;
        this.resynced = resynced;
        this.sequences = new Sequences(target);
        if (fit.triggers().exist() && !fit.counter().start()) {
            throw RestartOrPause.pause("the target has triggers, but does not count writes, so the replica cannot tell"
                    + " what they change. Switch track_counts on.");
        }
        for (TableWriter writer : fit.writers()) {
            if (fit.triggers().addOrRemoveRowsOf(writer) && !resynced.contains(writer.source())) {
                sizes.put(writer, writer.count());
            }
        }
    }

    Sequences sequences() {
        return sequences;
    }

    /** The table that takes rows of this layout. */
    TableChanges table(Layout layout) {
        TableChanges table = tables.get(layout.table());
        if (table == null) {
            table = fit.writers().stream()
                    .filter(writer -> writer.source().equals(layout.table()))
                    .findFirst()
                    .map(this::open)
                    .orElse(null);
        }
        if (table == null || !table.writer().mapping().layout().equals(layout)) {
            throw new CannotApplyException("table " + layout.table() + " of the source has changed", layout.table());
        }
        return table;
    }

    private TableChanges open(TableWriter writer) {
        TableChanges table = writer.mapping().isKeyless()
                ? new KeylessApplier(target, writer, fit.triggers())
                : new TableApplier(
                        target, writer, fit.triggers(), cascades(writer), resynced.contains(writer.source()));
        tables.put(writer.source(), table);
        return table;
    }

    /** The foreign keys by which a delete from this table would change rows that are not resynced. */
    Map<TargetTable.Reference, TableWriter> cascades(TableWriter writer) {
        Map<TargetTable.Reference, TableWriter> children = fit.children(writer);
        // Within a cycle, rows that are about to be deleted too cannot be told from those that stay.
        children.entrySet()
                .removeIf(child -> !child.getKey().cascades()
                        || resynced.contains(child.getValue().source())
                        || (!resynced.contains(writer.source())
                                && fit.writers().indexOf(child.getValue())
                                        <= fit.writers().indexOf(writer)));
        return children;
    }

    /** The chunks must hold nothing but changes to rows. */
    void apply(List<Chunk> chunks) throws SQLException {
        for (Chunk chunk : chunks) {
            byLayout.clear();
            for (Entry entry : chunk.entries()) {
                add((Entry.Change) entry, new LogPosition(chunk.epoch(), chunk.transaction(), entry.ordinal()));
            }
        }
        flush();
        if (tables.values().stream().mapToInt(TableChanges::held).sum() > MOST_HELD) {
            throw new CannotApplyException(
                    "a transaction changed more rows than can be kept until its end",
                    tables.values().stream()
                            .filter(table -> table.held() > 0)
                            .map(table -> table.writer().source())
                            .toArray(TableName[]::new));
        }
    }

    private void add(Entry.Change change, LogPosition position) throws SQLException {
        TableChanges table = byLayout.computeIfAbsent(change.layout(), this::table);
        try {
            table.add(change, position);
        } catch (CannotApplyException cannotApply) {
            throw cannotApply.at(position);
        }
        @Nullable Object[] after = change.after();
        if (after != null) {
            sequences.note(table.writer().mapping(), after);
        }
        if (!sizes.isEmpty() && (after == null || change.before() == null)) {
            sizes.computeIfPresent(table.writer(), (writer, size) -> size + (after == null ? -1 : 1));
        }
    }

    void flush() throws SQLException {
        for (TableChanges table : parentsFirst()) {
            table.flush();
        }
    }

    /** Writes the rows that had to wait, as far as it can. True if none is left. */
    boolean retryRows() throws SQLException {
        return settle(parentsFirst(), TableChanges::retryRows);
    }

    /** Writes all that had to wait, or throws the target's refusal. */
    void settle() throws SQLException {
        List<TableChanges> childrenFirst = new ArrayList<>(parentsFirst());
        Collections.reverse(childrenFirst);
        // Deleting while rows wait could cascade to those that they were to rescue.
        if ((!retryRows() && resynced.isEmpty())
                || !settle(childrenFirst, TableChanges::retryDeletes)
                || !retryRows()) {
            throwRefusal();
        }
    }

    private void throwRefusal() throws SQLException {
        for (TableChanges table : parentsFirst()) {
            Refusal refusal = table.refusal();
            if (refusal != null) {
                throw refusal.explain(target, table.writer());
            }
        }
        throw target.lastRefusal();
    }

    /** The last step before the commit. It pauses the replica if triggers have changed what came from changes. */
    void finish() throws SQLException {
        if (fit.triggers().exist()) {
            target.execute(target.dialect().fireDeferred());
            for (TableChanges table : parentsFirst()) {
                table.readBack();
            }
            for (Map.Entry<TableWriter, Long> size : sizes.entrySet()) {
                if (size.getKey().count() != size.getValue()) {
                    throw fit.triggers().changedRows(size.getKey());
                }
            }
            requireNoOtherWrites();
        }
        sequences.advance();
    }

    /** Only a resync can tell what the rows that were not read back should hold. */
    private void requireNoOtherWrites() throws SQLException {
        Map<TableName, WriteCounter.Writes> writes = fit.counter().read();
        List<TableWriter> doubtful = new ArrayList<>();
        for (TableWriter writer : fit.writers()) {
            WriteCounter.Writes all = writes.get(writer.name());
            if (all != null && !resynced.contains(writer.source()) && !explains(writer, all)) {
                doubtful.add(writer);
            }
        }
        if (!doubtful.isEmpty()) {
            throw fit.triggers().wroteOtherRows(doubtful);
        }
    }

    private boolean explains(TableWriter writer, WriteCounter.Writes all) throws SQLException {
        TableChanges table = table(writer.mapping().layout());
        WriteTally own = table.tally();
        return own.explainsDeletes(all)
                && (own.explainsWrites(all)
                        || (own.explainsKnownWrites(all) && fit.triggers().updateOnlyOwnColumnsOf(writer))
                        || table.hasChanged(fit.counter().isWritten(writer.name())));
    }

    private List<TableChanges> parentsFirst() {
        return fit.writers().stream()
                .flatMap(writer -> Stream.ofNullable(tables.get(writer.source())))
                .toList();
    }

    /** Repeats a step for as long as that helps. True if nothing is left. */
    private static boolean settle(List<TableChanges> tables, SqlFunction<TableChanges, Integer> step)
            throws SQLException {
        int before = Integer.MAX_VALUE;
        while (true) {
            int left = 0;
            for (TableChanges table : tables) {
                left += step.apply(table);
            }
            if (left == 0 || left >= before) {
                return left == 0;
            }
            before = left;
        }
    }
}
