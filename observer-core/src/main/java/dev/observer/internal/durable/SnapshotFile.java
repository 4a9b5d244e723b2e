package dev.observer.internal.durable;

import dev.observer.Operation;
import dev.observer.SnapshotSignal;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.RowTooLargeException;
import dev.observer.internal.entry.SpillFile;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.store.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot in a temporary file, so that the database's transaction is short however slowly the rows are handled. */
public final class SnapshotFile implements AutoCloseable {

    private final SpillFile file = new SpillFile(Long.MAX_VALUE);
    /** A snapshot's events have an epoch of their own, since they have no place in the log. */
    private final long epoch = new SecureRandom().nextLong();

    private final Bookmark bookmark;
    private final List<TableName> tables;
    private long ordinal;
    private long chunks;

    public SnapshotFile(Snapshots snapshots, List<TableName> tables, Selection selection, int maxRows)
            throws SQLException {
        this.tables = tables;
        ChunkAssembler assembler = new ChunkAssembler(epoch, 1, maxRows, this::keep);
        Instant now = Instant.now();
        try {
            bookmark = snapshots.read(
                    tables,
                    selection,
                    (layout, values) -> assembler.add(new Entry.Change(
                            nextOrdinal(), now, layout, Operation.SNAPSHOT, null, values, null, Map.of())));
            assembler.finish();
        } catch (RowTooLargeException obstacle) {
            close();
            throw RestartOrPause.pause(String.valueOf(obstacle.getMessage()));
        } catch (SQLException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    public Bookmark bookmark() {
        return bookmark;
    }

    /** Shows each chunk, and keeps them all for {@link #next()}. */
    public void preview(SqlFunction<Chunk, ?> reader) throws SQLException, IOException {
        for (long left = chunks; left > 0; left--) {
            Chunk chunk = file.take();
            file.offer(chunk);
            reader.apply(chunk);
        }
    }

    /** Null after the last. */
    public @Nullable Chunk next() throws IOException {
        return chunks-- > 0 ? file.take() : null;
    }

    public Chunk signal(SnapshotSignal.Kind kind) {
        return new Chunk(
                epoch,
                kind == SnapshotSignal.Kind.STARTED ? 0 : 2,
                List.of(new Entry.Signal(0, Instant.now(), tables, kind)),
                true,
                0);
    }

    private long nextOrdinal() {
        return ++ordinal;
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
