package dev.observer.internal.sqlite.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Catalog;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;

/** Writes one transaction's entries to the log in the file, as that transaction's last act. Errands travel with it. */
public final class LogWriter {
    private final StoredLog journal;
    private final StoredLogTables tables;
    private final Names names;
    private final CaptureRules shared;
    private final int maxBatchSize;

    public LogWriter(StoredLog journal, Names names, CaptureRules shared, int maxBatchSize) {
        this.journal = journal;
        this.tables = journal.tables();
        this.names = names;
        this.shared = shared;
        this.maxBatchSize = maxBatchSize;
    }

    /**
     * What has been written.
     *
     * @param told the schema that the log had told of before
     * @param wrote whether any row was written
     */
    record Written(long transaction, Catalog told, List<DeferredWrites.Errand> errands, boolean wrote) {}

    /** Writes only the errands. Empty if the database has no table, and so must not get a log. */
    Optional<Written> writeErrands(RawConnection sql, Attachment main) throws SQLException {
        Catalog known = main.file().published();
        long version = sql.number("PRAGMA main.schema_version");
        Catalog catalog =
                known != null && known.version() == version ? known : Catalog.read(sql, names, "main", version, known);
        if (catalog.hasLog()) {
            journal.claims().refresh(sql, tables.meta(sql));
        } else if (catalog.tables().isEmpty()) {
            journal.exists(false);
            return Optional.empty();
        }
        return Optional.of(write(sql, main, catalog, catalog, null, draft -> {}));
    }

    /** The entries' source. */
    interface Entries {
        void writeTo(EntryCollector draft) throws SQLException;
    }

    /**
     * @param began the schema when the transaction took the lock
     * @param latest the schema now
     * @param earlier what the same transaction wrote for a commit that did not come about, which is replaced
     */
    Written write(
            RawConnection sql,
            Attachment main,
            Catalog began,
            Catalog latest,
            @Nullable Written earlier,
            Entries entries)
            throws SQLException {
        if (!latest.hasLog()) {
            tables.create(sql);
        } else if (earlier != null) {
            sql.write(tables.sql("DELETE FROM @log WHERE tx >= ?"), earlier.transaction());
        }
        List<DeferredWrites.Errand> errands = journal.errands().run(sql);
        StoredLogTables.Meta meta = tables.meta(sql);
        if (meta.isOutdated()) {
            tables.upgrade(sql);
        }
        Catalog told = earlier != null ? earlier.told() : told(sql, main, meta, began);
        AtomicInteger parts = new AtomicInteger();

        Map<Attachment, Catalog> known = new HashMap<>(Map.of(main, told != null ? told : began));
        ChunkAssembler assembler = new ChunkAssembler(
                meta.epoch(), meta.head() + 1, maxBatchSize, chunk -> insert(sql, chunk, parts.getAndIncrement()));
        EntryCollector draft = new EntryCollector(assembler, shared.rules(), step -> {
            Catalog before = known.put(step.attachment(), step.catalog());
            return before != null ? before : step.attachment().file().published();
        });
        try {
            if (told == null) {
                draft.gap(
                        began.tables().values().stream().map(main::name).toList(),
                        "the log's copy of the schema is damaged");
            }
            errands.forEach(errand -> errand.entries().accept(draft));
            draft.add(SchemaStep.found(main, began));
            entries.writeTo(draft);
            assembler.finish();
        } catch (UncategorizedSQLException failure) {
            throw requireNonNull(failure.getSQLException());
        }

        boolean moved =
                !latest.hasLog() || meta.isOutdated() || earlier != null || latest.version() != meta.schemaVersion();
        if (moved) {
            noteDropped(sql, main, told != null ? told : began, latest, meta.head() + 1);
            Catalog now = Catalog.read(sql, names, "main", sql.number("PRAGMA main.schema_version"), latest);
            sql.write(
                    tables.sql("UPDATE @meta SET schema_version = ?, catalog = ?"),
                    now.version(),
                    StoredCatalog.encode(now));
        }
        return new Written(
                meta.head() + 1, told != null ? told : began, errands, moved || parts.get() > 0 || !errands.isEmpty());
    }

    private void noteDropped(RawConnection sql, Attachment main, Catalog before, Catalog after, long transaction)
            throws SQLException {
        Set<TableName> left = after.tables().values().stream().map(main::name).collect(Collectors.toSet());
        for (TableName table : before.tables().values().stream().map(main::name).toList()) {
            if (!left.contains(table)) {
                tables.noteDropped(sql, table.table(), transaction);
            }
        }
    }

    /** Null if it is damaged. A new log goes on from what this process's listeners know. */
    private @Nullable Catalog told(RawConnection sql, Attachment main, StoredLogTables.Meta meta, Catalog began)
            throws SQLException {
        if (began.hasLog() && meta.schemaVersion() == began.version()) {
            return began;
        }
        Object stored =
                sql.query(tables.sql("SELECT catalog FROM @meta")).get(0).all().get(0);
        try {
            return stored == null
                    ? Objects.requireNonNullElse(main.file().published(), began)
                    : StoredCatalog.decode((byte[]) stored);
        } catch (RuntimeException damaged) {
            return null;
        }
    }

    private void insert(RawConnection sql, Chunk chunk, int part) {
        try {
            sql.write(
                    tables.sql("INSERT INTO @log VALUES (?, ?, ?, ?, ?)"),
                    chunk.transaction(),
                    part,
                    chunk.last() ? 1 : 0,
                    System.currentTimeMillis(),
                    ChunkCodec.encode(chunk));
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("Writing the log", null, failure);
        }
    }
}
