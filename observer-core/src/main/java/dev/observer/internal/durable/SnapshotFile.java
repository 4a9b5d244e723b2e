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
import dev.observer.internal.state.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A snapshot in a temporary file, so that the database's transaction is short however slowly the rows are handled. */
public final class SnapshotFile implements AutoCloseable {

    private final SpillFile file = new SpillFile(Long.MAX_VALUE);
    /** A snapshot's events have an epoch of their own, since they have no place in the log. */
    private final long epoch = new SecureRandom().nextLong();

    private final Bookmark bookmark;

    private final List<TableName> tables;
    private final int maxRows;
    private long ordinal;
    private long chunks;

    public SnapshotFile(Snapshots snapshots, List<TableName> tables, Selection selection, int maxRows)
            throws SQLException {
        this(snapshots, tables, selection, maxRows, row -> {});
    }

    /** {@code adapter} may change each row before it is stored. */
    public SnapshotFile(
            Snapshots snapshots,
            List<TableName> tables,
            Selection selection,
            int maxRows,
            Consumer<@Nullable Object[]> adapter)
            throws SQLException {
        this.tables = tables;
        this.maxRows = maxRows;
        ChunkAssembler assembler = new ChunkAssembler(epoch, 1, maxRows, this::keep);
        Instant now = Instant.now();
        try {
            bookmark = snapshots.read(tables, selection, (layout, values) -> {
                adapter.accept(values);
                assembler.add(row(layout, values, now));
            });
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
        return new Selection(List.of(new TableFilter(names, List.of())), all.excluded(), all.keysOnly(), all.hidden());
    }

    /** Where the changes since then begin. */
    public Bookmark bookmark() {
        return bookmark;
    }

    /** Takes some rows of one table. */
    public interface RowReader {
        void read(Layout layout, List<@Nullable Object[]> rows) throws SQLException;
    }

    /** Goes through all rows, and keeps them, so that it can be called again. */
    public void read(RowReader reader) throws SQLException, IOException {
        for (long left = chunks; left > 0; left--) {
            Chunk chunk = file.take();
            file.offer(chunk);
            Map<Layout, List<@Nullable Object[]>> rows = new LinkedHashMap<>();
            for (Entry entry : chunk.entries()) {
                Entry.Change row = (Entry.Change) entry;
                rows.computeIfAbsent(row.layout(), layout -> new ArrayList<>()).add(requireNonNull(row.after()));
            }
            for (Map.Entry<Layout, List<@Nullable Object[]>> table : rows.entrySet()) {
                reader.read(table.getKey(), table.getValue());
            }
        }
    }

    /** Drops some rows, and adds those that these changes left. */
    void rewrite(Predicate<Entry.Change> kept, List<Entry.Change> more) throws IOException {
        ChunkAssembler assembler = new ChunkAssembler(epoch, 1, maxRows, this::keep);
        for (long left = chunks; left > 0; left--) {
            requireNonNull(next()).entries().stream()
                    .map(Entry.Change.class::cast)
                    .filter(kept)
                    .forEach(assembler::add);
        }
        more.forEach(change -> assembler.add(row(change.layout(), requireNonNull(change.after()), change.at())));
        assembler.finish();
    }

    /** Null after the last. */
    public @Nullable Chunk next() throws IOException {
        return chunks-- > 0 ? file.take() : null;
    }

    public List<TableName> tables() {
        return tables;
    }

    /** It may name tables that have gone, too. */
    public Chunk signal(SnapshotSignal.Kind kind, List<TableName> named) {
        return new Chunk(
                epoch,
                kind == SnapshotSignal.Kind.STARTED ? 0 : 2,
                List.of(new Entry.Signal(0, Instant.now(), named, kind)),
                true,
                0);
    }

    private Entry.Change row(Layout layout, @Nullable Object[] values, Instant at) {
        return new Entry.Change(++ordinal, at, layout, Operation.SNAPSHOT, null, values, null, Map.of());
    }

    private void keep(Chunk chunk) {
        try {
            file.offer(chunk);
            chunks++;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        file.clear();
    }
}
