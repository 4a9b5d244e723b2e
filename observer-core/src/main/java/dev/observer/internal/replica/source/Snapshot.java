package dev.observer.internal.replica.source;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.SpillFile;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.BoundedArray;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of some tables as of one moment, in a temporary file that can be read through several times. */
public final class Snapshot implements AutoCloseable {
    private final SpillFile file = new SpillFile(Long.MAX_VALUE);
    private final Bookmark bookmark;
    private long chunks;

    /** Reads the tables in the given order. They are some of the selection's. */
    public Snapshot(Source source, Selection selection, List<TableName> tables, int maxRows) throws SQLException {
        ChunkAssembler assembler = new ChunkAssembler(0, 1, maxRows, this::keep);
        Instant now = Instant.now();
        try {
            bookmark = source.storage()
                    .snapshots()
                    .read(
                            tables,
                            only(tables, selection),
                            (layout, values) -> assembler.add(new Entry.Change(
                                    0, now, layout, Operation.SNAPSHOT, null, storable(values), null, Map.of())));
            assembler.finish();
        } catch (SQLException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    private static Selection only(List<TableName> tables, Selection selection) {
        List<TablePattern> names = tables.stream()
                .map(table -> new TablePattern(
                        "a resync", new NamePattern(table.schema(), true), new NamePattern(table.table(), true)))
                .toList();
        return new Selection(
                List.of(new TableFilter(names, List.of())),
                selection.excluded(),
                selection.keysOnly(),
                selection.hidden());
    }

    // The file would keep only an array's elements.
    private static @Nullable Object[] storable(@Nullable Object[] values) {
        Arrays.setAll(values, i -> values[i] instanceof BoundedArray array ? BoundedArray.orText(array) : values[i]);
        return values;
    }

    /** Where the changes since then begin. */
    public Bookmark bookmark() {
        return bookmark;
    }

    /** Takes some rows of one table. */
    public interface Reader {
        void read(Layout layout, List<@Nullable Object[]> rows) throws SQLException;
    }

    public void read(Reader reader) throws SQLException, IOException {
        for (long left = chunks; left > 0; left--) {
            Chunk chunk = file.take();
            file.offer(chunk);
            Map<Layout, List<@Nullable Object[]>> tables = new LinkedHashMap<>();
            for (Entry entry : chunk.entries()) {
                Entry.Change row = (Entry.Change) entry;
                tables.computeIfAbsent(row.layout(), layout -> new ArrayList<>())
                        .add(requireNonNull(row.after()));
            }
            for (Map.Entry<Layout, List<@Nullable Object[]>> table : tables.entrySet()) {
                reader.read(table.getKey(), table.getValue());
            }
        }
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
