package dev.observer.internal.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.SnapshotSignal;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.RowTooLargeException;
import dev.observer.internal.entry.SpillFile;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.KeyOrder;
import dev.observer.internal.state.Keys;
import dev.observer.internal.state.RowOverlay;
import dev.observer.internal.state.SnapshotCursor.LastKey;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.TableScan;
import java.io.IOException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A segment of a snapshot: rows as of one moment, in a temporary file, so that the database's transaction is short however
 * slowly they are handled.
 */
public final class SnapshotFile implements AutoCloseable {

    /** What the smallest row counts for. */
    private static final int ROW_BYTES = 200;

    private final SpillFile file = new SpillFile(Long.MAX_VALUE);

    /** A segment's events have an epoch of their own, since they have no place in the log. */
    private final long epoch = new SecureRandom().nextLong();

    private final Instant readAt = Instant.now();
    private final List<Part> parts = new ArrayList<>();
    private final Bound bound;
    private final int maxRows;
    private final Consumer<@Nullable Object[]> adapter;
    private final Bookmark bookmark;
    private ChunkAssembler assembler;
    private long rows;
    private long chunks;
    private long bytes;

    /**
     * Which rows a segment has.
     *
     * @param bytes it ends with the first chunk that takes it past so many, as they would be on the heap
     * @param after the key in the first table after which it begins. If that table's order has changed, it has no part
     */
    public record Bound(long bytes, @Nullable LastKey after) {
        public static final Bound NONE = new Bound(Long.MAX_VALUE, null);
    }

    /**
     * One table's rows. No chunk has those of two tables.
     *
     * @param order null if they are in none, and then they are all of the table
     * @param lastKey they are all rows up to this key; null if they reach the table's end
     * @param isResumable whether each has a key after which a read can go on
     * @param estimate of all the table's rows, unless they reach its end
     */
    public record Part(
            Layout layout,
            @Nullable KeyOrder order,
            long rowsBefore,
            long rows,
            @Nullable List<Object> lastKey,
            boolean isResumable,
            long estimate) {}

    public SnapshotFile(Snapshots snapshots, List<TableName> tables, Selection selection, int maxRows)
            throws SQLException {
        this(snapshots, tables, selection, maxRows, Bound.NONE, row -> {});
    }

    /** {@code adapter} may change each row before it is stored. */
    public SnapshotFile(
            Snapshots snapshots,
            List<TableName> tables,
            Selection selection,
            int maxRows,
            Bound bound,
            Consumer<@Nullable Object[]> adapter)
            throws SQLException {
        this.bound = bound;
        this.maxRows = maxRows;
        this.adapter = adapter;
        this.assembler = new ChunkAssembler(epoch, 1, maxRows, this::keep);
        try {
            bookmark = snapshots.read(tables, selection, this::readTable);
            assembler.finish();
        } catch (RowTooLargeException obstacle) {
            close();
            throw RestartOrPause.pause(String.valueOf(obstacle.getMessage()));
        } catch (SQLException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** The selection for a snapshot of some of another's tables. */
    public static Selection only(List<TableName> tables, Selection all) {
        List<TablePattern> names = tables.stream()
                .map(table -> new TablePattern(
                        "a snapshot", new NamePattern(table.schema(), true), new NamePattern(table.table(), true)))
                .toList();
        return new Selection(
                names.isEmpty() ? List.of() : List.of(new TableFilter(names, List.of())),
                all.excluded(),
                all.keysOnly(),
                all.hidden());
    }

    private boolean readTable(TableScan table) throws SQLException {
        KeyOrder order = bound.equals(Bound.NONE) ? null : table.order();
        LastKey after = parts.isEmpty() ? bound.after() : null;
        if (after != null && (order == null || !order.signature().equals(after.signature()))) {
            return false;
        }
        // A table that cannot be cut must not keep the rows before it waiting.
        if (order == null
                && rows > 0
                && !bound.equals(Bound.NONE)
                && table.estimateRows() > bound.bytes() / ROW_BYTES) {
            return false;
        }
        PartWriter part = new PartWriter(table.layout(), order, true);
        if (order == null) {
            table.read(part);
        } else {
            table.readInOrder(after == null ? null : after.values(), part);
        }
        parts.add(part.finish(part.cutAt, part.cutAt == null ? 0 : table.estimateRows()));
        return part.cutAt == null && bytes < bound.bytes();
    }

    private final class PartWriter implements TableScan.Rows {

        private final Layout layout;
        private final @Nullable KeyOrder order;
        private final boolean mayCut;
        private final long rowsBefore = rows;
        private List<Object> key = List.of();
        private boolean resumable;
        private @Nullable List<Object> cutAt;

        PartWriter(Layout layout, @Nullable KeyOrder order, boolean mayCut) {
            this.layout = layout;
            this.order = order;
            this.mayCut = mayCut;
            this.resumable = order != null;
        }

        @Override
        public boolean add(@Nullable Object[] row) {
            if (rows == rowsBefore) {
                assembler.interrupt();
            }
            if (mayCut && assembler.isFull() && bytes + assembler.bytes() >= bound.bytes() && Keys.isExact(key)) {
                cutAt = key;
                return false;
            }
            if (order != null) {
                key = Keys.of(layout, row);
                resumable &= Keys.isExact(key);
            }
            adapter.accept(row);
            assembler.add(new Entry.Change(++rows, readAt, layout, Operation.SNAPSHOT, null, row, null, Map.of()));
            return true;
        }

        Part finish(@Nullable List<Object> lastKey, long estimate) {
            return new Part(layout, order, rowsBefore, rows - rowsBefore, lastKey, resumable, estimate);
        }
    }

    /** Where the changes since then begin. */
    public Bookmark bookmark() {
        return bookmark;
    }

    public long epoch() {
        return epoch;
    }

    /** In the order of the tables that were asked for, as far as it reaches. */
    public List<Part> parts() {
        return List.copyOf(parts);
    }

    public List<TableName> tables() {
        return parts.stream().map(part -> part.layout().table()).toList();
    }

    /** Takes some rows of one table. */
    public interface RowReader {
        void read(Layout layout, List<@Nullable Object[]> rows) throws SQLException;
    }

    /** Goes through all rows, and keeps them, so that it can be called again. */
    public void read(RowReader reader) throws SQLException {
        for (long left = chunks; left > 0; left--) {
            Chunk chunk = requireNonNull(next());
            keep(chunk);
            reader.read(((Entry.Change) chunk.lastEntry()).layout(), rowsOf(chunk));
        }
    }

    /** Lays changes over the rows of their tables, within the keys that each part covers. */
    void rewrite(Map<Layout, RowOverlay> overlays) throws SQLException {
        assembler = new ChunkAssembler(epoch, 1, maxRows, this::keep);
        rows = 0;
        for (int i = 0; i < parts.size(); i++) {
            Part old = parts.get(i);
            RowOverlay overlay = overlays.getOrDefault(old.layout(), new RowOverlay(old.layout()));
            RowOverlay.Scan scan = found -> take(old.rows(), found);
            PartWriter part = new PartWriter(old.layout(), old.order(), false);
            if (old.order() == null) {
                overlay.apply(scan, part);
            } else {
                LastKey after = i == 0 ? bound.after() : null;
                overlay.applyInOrder(scan, old.order(), after == null ? null : after.values(), old.lastKey(), part);
            }
            parts.set(i, part.finish(old.lastKey(), old.estimate()));
        }
        assembler.finish();
    }

    private void take(long count, TableScan.Rows found) throws SQLException {
        for (long left = count; left > 0; ) {
            for (@Nullable Object[] row : rowsOf(requireNonNull(next()))) {
                found.add(row);
                left--;
            }
        }
    }

    private static List<@Nullable Object[]> rowsOf(Chunk chunk) {
        List<@Nullable Object[]> values = new ArrayList<>();
        chunk.entries().forEach(entry -> values.add(requireNonNull(((Entry.Change) entry).after())));
        return values;
    }

    /** Null after the last. */
    public @Nullable Chunk next() {
        if (chunks == 0) {
            return null;
        }
        chunks--;
        try {
            return file.take();
        } catch (IOException failure) {
            throw new TemporaryFileException(failure);
        }
    }

    public Chunk signal(SnapshotSignal.Kind kind, List<TableName> tables) {
        return new Chunk(
                epoch,
                kind == SnapshotSignal.Kind.STARTED ? 0 : 2,
                List.of(new Entry.Signal(0, Instant.now(), tables, kind)),
                true,
                0);
    }

    private void keep(Chunk chunk) {
        try {
            file.offer(chunk);
        } catch (IOException failure) {
            throw new TemporaryFileException(failure);
        }
        chunks++;
        bytes += chunk.size();
    }

    @Override
    public void close() {
        file.clear();
    }
}
