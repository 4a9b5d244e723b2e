package dev.observer.internal.sqlite.durable;

import dev.observer.internal.config.OtherWriters;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.StoredTriggers;
import dev.observer.internal.sqlite.trigger.StoredWrites;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * In durable mode, moves what other programs' writes have left with the {@link StoredTriggers} to the log, and keeps those
 * triggers up to date. All but {@link #hasWrites} and {@link #announceMode} runs under the write lock.
 *
 * <p>The process that started last decides what they do, and says so in {@code meta}. Otherwise two would undo each other's work.
 */
public final class OtherWritersLog {

    private final StoredLog storedLog;
    private final Names names;
    private final CaptureRules captureRules;
    private final LogAppender appender;
    private final OtherWriters ownMode;
    private final StoredTriggers triggers;
    private final StoredWrites writes;
    private volatile boolean announcing;
    private volatile @Nullable Reconciled fit;

    /** What the triggers were last found to fit. */
    private record Reconciled(SqliteCatalog catalog, Rules rules) {}

    OtherWritersLog(
            StoredLog storedLog, Names names, CaptureRules captureRules, LogAppender appender, OtherWriters ownMode) {
        this.storedLog = storedLog;
        this.names = names;
        this.captureRules = captureRules;
        this.appender = appender;
        this.ownMode = ownMode == OtherWriters.AUTO ? OtherWriters.CAPTURE : ownMode;
        this.triggers = new StoredTriggers(names);
        this.writes = new StoredWrites(names);
    }

    /** Puts this process's setting in force with the next write, which also logs what was written while it was down. */
    void announceMode() {
        storedLog.later("mode of other writers", sql -> {
            announcing = true;
            return true;
        });
    }

    /** Whether the file has rows or DDL of another program that the log lacks. */
    boolean hasWrites(RawConnection sql, Attachment main) throws SQLException {
        StoredLogTables.Meta meta = storedLog.tables().metaIfAny(sql);
        long version = version(sql);
        if (meta == null || meta.schemaVersion() != version) {
            return meta != null;
        }
        SqliteCatalog known = main.file().published();
        return writes.exist(
                sql,
                known != null && known.version() == version
                        ? known
                        : SqliteCatalog.read(sql, names, "main", version, known));
    }

    /**
     * Logs other programs' writes as a transaction that precedes the open one. False if nothing was written.
     *
     * @param again whether the open transaction has been here before, for a commit that did not come about
     */
    @SuppressWarnings("ReferenceEquality")
    boolean logWrites(RawConnection sql, Attachment main, SqliteCatalog began, SqliteCatalog latest, boolean again)
            throws SQLException {
        Reconciled known = fit;
        boolean mayBeStale = !again && (known == null || known.catalog() != began);
        SqliteCatalog now = again ? present(sql, latest) : latest;
        boolean hasStaged = now.hasOwn(names.staged());
        if (!began.hasOwn(names.written()) || !now.hasOwn(names.written())) {
            if (now.hasOwn(names.written())) {
                // This transaction made the triggers, and may have fired them since.
                writes.clear(sql, hasStaged);
                return true;
            }
            OtherWriters mode = mayBeStale && !began.hasOwn(names.written()) ? storedMode(sql) : null;
            return mode != null
                    && mode != OtherWriters.IGNORE
                    && append(
                            sql,
                            main,
                            began,
                            collector -> StoredWrites.gapOfStale(
                                    began.tables().values().stream()
                                            .map(main::name)
                                            .filter(table -> !names.system().holdsMessages(table))
                                            .toList(),
                                    collector));
        }
        StoredTriggers.Stale stale = mayBeStale ? triggers.stale(sql, began) : StoredTriggers.Stale.NONE;
        if (stale.unwatched().isEmpty() && !writes.exist(sql, now)) {
            return false;
        }
        append(sql, main, began, collector -> writes.read(sql, hasStaged, stale, collector));
        writes.clear(sql, hasStaged);
        return true;
    }

    private boolean append(RawConnection sql, Attachment main, SqliteCatalog began, LogAppender.Entries entries)
            throws SQLException {
        return appender.append(sql, storedLog.tables().meta(sql), main, began, entries);
    }

    /** Brings the triggers up to date, after {@link #logWrites}. False if nothing was written. */
    @SuppressWarnings("ReferenceEquality")
    boolean reconcile(RawConnection sql, Attachment main, SqliteCatalog latest) throws SQLException {
        Reconciled known = fit;
        Rules rules = captureRules.rules();
        if (main.path().isEmpty()
                || (!announcing
                        && known != null
                        && known.catalog() == latest
                        && known.rules() == rules
                        && version(sql) == latest.version())) {
            return false;
        }
        OtherWriters stored = storedMode(sql);
        OtherWriters mode = announcing || stored == null ? ownMode : stored;
        announcing = false;
        boolean changed = mode != stored;
        if (changed) {
            sql.write(storedLog.tables().sql("UPDATE @meta SET other_writers = ?"), mode.name());
        }
        SqliteCatalog now = present(sql, latest);
        changed |= mode == OtherWriters.IGNORE
                ? triggers.remove(sql, now)
                : triggers.reconcile(sql, main, now, rules, mode == OtherWriters.CAPTURE);
        fit = changed || now != latest ? null : new Reconciled(latest, rules);
        return changed;
    }

    private @Nullable OtherWriters storedMode(RawConnection sql) throws SQLException {
        String stored = sql.query(storedLog.tables().sql("SELECT coalesce(other_writers, '') FROM @meta"))
                .get(0)
                .text(0);
        return Arrays.stream(OtherWriters.values())
                .filter(mode -> mode.name().equals(stored))
                .findFirst()
                .orElse(null);
    }

    private SqliteCatalog present(RawConnection sql, SqliteCatalog likely) throws SQLException {
        return SqliteCatalog.read(sql, names, "main", version(sql), likely);
    }

    private static long version(RawConnection sql) throws SQLException {
        return sql.number("PRAGMA main.schema_version");
    }
}
