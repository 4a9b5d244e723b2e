package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.Horizon;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.jdbc.UncategorizedSQLException;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;
import org.sqlite.core.Codes;

/** Adds one transaction to the log in the file. A full file costs the log its entries, and never the application its write. */
final class LogAppender {

    /** Live listeners have no cursor, so the newest transactions are left for them to read. */
    private static final Horizon WHEN_FULL = new Horizon(Duration.ofSeconds(1), Duration.ofMillis(Long.MAX_VALUE));

    private final StoredLogTables tables;
    private final CaptureRules captureRules;
    private final int maxBatchSize;
    private final String insert;

    LogAppender(StoredLogTables tables, CaptureRules captureRules, int maxBatchSize) {
        this.tables = tables;
        this.captureRules = captureRules;
        this.maxBatchSize = maxBatchSize;
        // With VALUES, SQLite would meet a full file by rolling back the whole transaction.
        this.insert = tables.sql("INSERT INTO @log SELECT ?, ?, ?, ?, ?");
    }

    /** The entries' source. It may be asked more than once. */
    interface Entries {
        void writeTo(EntryCollector collector) throws SQLException;
    }

    /** Returns whether there was any entry. {@code published} is the main schema that the log has told of. */
    boolean append(
            RawConnection sql, StoredLogTables.Meta meta, Attachment main, SqliteCatalog published, Entries entries)
            throws SQLException {
        Attempt attempt = new Attempt(sql, meta, main, published);
        if (attempt.fits(entries)) {
            return attempt.parts > 0;
        }
        if (tryToWrite(sql, () -> pruneHandled(sql)) && attempt.fits(entries)) {
            return true;
        }
        Set<TableName> written = new LinkedHashSet<>();
        attempt.assemble(entries, chunk -> chunk.entries().forEach(entry -> written.addAll(entry.tables())));
        Entries gap = collector ->
                collector.gap(written, "the database file is full, and the log had no room for the changes");
        if (!attempt.fits(gap)) {
            // If the deletion cannot be noted, readers still see that transactions are missing.
            tryToWrite(sql, () -> LogPruning.pruneTo(sql, tables, meta.head()));
            if (!attempt.fits(gap)) {
                throw new SQLiteException(
                        "The database file is full, and has no room for Observer's log. Raise max_page_count.",
                        SQLiteErrorCode.SQLITE_FULL);
            }
        }
        return true;
    }

    private void pruneHandled(RawConnection sql) throws SQLException {
        boolean more = true;
        while (more) {
            more = LogPruning.prune(sql, tables, WHEN_FULL);
        }
    }

    /** False if the file is full. Only the statement that found it so is undone. */
    private static boolean tryToWrite(RawConnection sql, SqlAction write) throws SQLException {
        try {
            write.run();
            return true;
        } catch (SQLException failure) {
            if ((failure.getErrorCode() & 0xff) != Codes.SQLITE_FULL || !sql.inTransaction()) {
                throw failure;
            }
            return false;
        }
    }

    private final class Attempt {

        private final RawConnection sql;
        private final StoredLogTables.Meta meta;
        private final Attachment main;
        private final SqliteCatalog published;
        private int parts;

        Attempt(RawConnection sql, StoredLogTables.Meta meta, Attachment main, SqliteCatalog published) {
            this.sql = sql;
            this.meta = meta;
            this.main = main;
            this.published = published;
        }

        boolean fits(Entries entries) throws SQLException {
            parts = 0;
            boolean fits = tryToWrite(sql, () -> {
                try {
                    assemble(entries, this::insert);
                } catch (UncategorizedSQLException wrapped) {
                    throw Objects.requireNonNull(wrapped.getSQLException());
                }
            });
            if (!fits) {
                sql.write(tables.sql("DELETE FROM @log WHERE tx > ?"), meta.head());
            }
            return fits;
        }

        void assemble(Entries entries, Consumer<Chunk> sink) throws SQLException {
            Map<Attachment, SqliteCatalog> known = new HashMap<>(Map.of(main, published));
            ChunkAssembler assembler = new ChunkAssembler(meta.epoch(), meta.head() + 1, maxBatchSize, sink);
            entries.writeTo(new EntryCollector(assembler, captureRules.rules(), step -> {
                SqliteCatalog before = known.put(step.attachment(), step.catalog());
                return before != null ? before : step.attachment().file().published();
            }));
            assembler.finish();
        }

        private void insert(Chunk chunk) {
            try {
                sql.write(
                        insert,
                        chunk.transaction(),
                        parts++,
                        chunk.last() ? 1 : 0,
                        System.currentTimeMillis(),
                        ChunkCodec.encode(chunk));
            } catch (SQLException failure) {
                throw new UncategorizedSQLException("Writing the log", null, failure);
            }
        }
    }
}
