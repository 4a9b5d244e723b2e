package dev.observer.internal.sqlite.durable;

import dev.observer.internal.config.OtherWriters;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes one transaction's entries to the log in the file, as that transaction's last act. Deferred writes travel with it. */
public final class LogWriter {
    private final StoredLog storedLog;
    private final StoredLogTables tables;
    private final Names names;
    private final LogAppender appender;
    private final OtherWritersLog others;
    private volatile @Nullable SqliteCatalog foundComplete;

    public LogWriter(
            StoredLog storedLog, Names names, CaptureRules captureRules, int maxBatchSize, OtherWriters otherWriters) {
        this.storedLog = storedLog;
        this.tables = storedLog.tables();
        this.names = names;
        this.appender = new LogAppender(tables, captureRules, maxBatchSize);
        this.others = new OtherWritersLog(storedLog, names, captureRules, appender, otherWriters);
    }

    OtherWritersLog others() {
        return others;
    }

    /**
     * What has been written.
     *
     * @param published the schema that the log had told of before
     * @param wrote whether any row was written
     */
    record Written(
            long transaction, SqliteCatalog published, List<DeferredWrites.Write> deferredWrites, boolean wrote) {}

    /** Writes only the deferred writes. Empty if the database has no table, and so must not get a log. */
    Optional<Written> writeDeferred(RawConnection sql, Attachment main) throws SQLException {
        SqliteCatalog known = main.file().published();
        long version = sql.number("PRAGMA main.schema_version");
        SqliteCatalog catalog = known != null && known.version() == version
                ? known
                : SqliteCatalog.read(sql, names, "main", version, known);
        if (catalog.hasLog()) {
            storedLog.claims().refresh(sql, tables.meta(sql));
        } else if (catalog.tables().isEmpty()) {
            storedLog.exists(false);
            return Optional.empty();
        }
        return Optional.of(write(sql, main, catalog, catalog, null, collector -> {}));
    }

    /**
     * @param began the schema when the transaction took the lock
     * @param latest the schema now
     * @param earlier what the same transaction wrote for a commit that did not come about, which is replaced
     */
    Written write(
            RawConnection sql,
            Attachment main,
            SqliteCatalog began,
            SqliteCatalog latest,
            @Nullable Written earlier,
            LogAppender.Entries entries)
            throws SQLException {
        boolean migrated = migrate(sql, latest);
        if (!latest.hasLog()) {
            // Consumers that are left of an older log will meet a gap.
            tables.renewEpoch(sql);
        } else if (earlier != null) {
            sql.write(tables.sql("DELETE FROM @log WHERE tx >= ?"), earlier.transaction());
        }
        // First, so that a consumer which is registered now starts after them.
        boolean forOthers = others.logWrites(sql, main, began, latest, earlier != null);
        List<DeferredWrites.Write> deferredWrites = storedLog.deferredWrites().run(sql);
        StoredLogTables.Meta meta = tables.meta(sql);
        SqliteCatalog published = earlier != null ? earlier.published() : published(sql, main, meta, began);
        SqliteCatalog known = Objects.requireNonNullElse(published, began);
        boolean logged = appender.append(sql, meta, main, known, collector -> {
            if (published == null) {
                collector.gap(
                        began.tables().values().stream().map(main::name).toList(),
                        "the log's copy of the schema is damaged");
            }
            deferredWrites.forEach(deferred -> deferred.entries().accept(collector));
            collector.add(SchemaStep.found(main, began));
            entries.writeTo(collector);
        });

        boolean moved = others.reconcile(sql, main, latest)
                || !latest.hasLog()
                || migrated
                || earlier != null
                || latest.version() != meta.schemaVersion();
        if (moved) {
            noteDropped(sql, main, known, latest, meta.head() + 1);
            SqliteCatalog now =
                    SqliteCatalog.read(sql, names, "main", sql.number("PRAGMA main.schema_version"), latest);
            sql.write(
                    tables.sql("UPDATE @meta SET schema_version = ?, catalog = ?"),
                    now.version(),
                    StoredCatalog.encode(now));
        }
        return new Written(
                meta.head() + 1, known, deferredWrites, moved || logged || forOthers || !deferredWrites.isEmpty());
    }

    /** Another schema may lack our tables, or be that of a backup in an older format. */
    @SuppressWarnings("ReferenceEquality")
    private boolean migrate(RawConnection sql, SqliteCatalog latest) throws SQLException {
        if (latest == foundComplete) {
            return false;
        }
        boolean migrated = tables.migrate(sql);
        // What this transaction has migrated, now or for an earlier commit, may yet be rolled back.
        if (latest.version() == sql.number("PRAGMA main.schema_version")) {
            foundComplete = latest;
        }
        return migrated;
    }

    private void noteDropped(
            RawConnection sql, Attachment main, SqliteCatalog before, SqliteCatalog after, long transaction)
            throws SQLException {
        Set<TableName> left = after.tables().values().stream().map(main::name).collect(Collectors.toSet());
        for (TableName table : before.tables().values().stream().map(main::name).toList()) {
            if (!left.contains(table)) {
                tables.noteDropped(sql, table.table(), transaction);
            }
        }
    }

    /** Null if it is damaged. A new log goes on from what this process's listeners know. */
    private @Nullable SqliteCatalog published(
            RawConnection sql, Attachment main, StoredLogTables.Meta meta, SqliteCatalog began) throws SQLException {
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
}
