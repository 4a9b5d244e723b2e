package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sqlite.change.WriteMonitor;
import dev.observer.internal.sqlite.driver.DataVersion;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Tells the {@link WriteMonitor} when one connection's writes begin and end, so that they raise no alarm. */
final class OwnWrites {

    private static final Log LOG = LogFactory.getLog(OwnWrites.class);
    private static final Set<String> WRITING_VERBS = Set.of("vacuum", "analyze", "reindex", "restore");
    private static final Set<String> WRITING_PRAGMAS = Set.of("wal_checkpoint", "incremental_vacuum", "optimize");
    private static final Set<String> STORED_SETTINGS =
            Set.of("user_version", "application_id", "schema_version", "auto_vacuum", "default_cache_size");
    private static final Set<String> MODES = Set.of("journal_mode", "locking_mode");

    private enum State {
        IDLE,
        LOCKED,
        /** A write with nothing to observe. SQLite's hooks tell of its end. */
        UNOBSERVED,
        /** A statement such as VACUUM, which may fire no hook. */
        MAINTAINING
    }

    private final RawConnection sql;
    private final WriteMonitor monitor;
    private final WriteMonitor.Writer writer;

    /** Writes without our lock whose results are still being read. They may commit when those end. */
    private final Set<Statement> unread = ConcurrentHashMap.newKeySet();

    private State state = State.IDLE;
    private boolean hookFired;
    private boolean steeredToEnd;
    private boolean bypassed;

    /** A change of journal mode takes effect when its results end, and moves the connection's own version. */
    private boolean changingMode;

    OwnWrites(RawConnection sql, WriteMonitor monitor) {
        this.sql = sql;
        this.monitor = monitor;
        this.writer = monitor.writer(sql);
    }

    /** The transaction has taken the write lock on the main database. */
    void locked() {
        state = State.LOCKED;
        hookFired = false;
        boolean comparable = !changingMode || unread.isEmpty();
        changingMode = false;
        writer.locked(() -> comparable ? version(() -> sql.number(DataVersion.QUERY)) : DataVersion.UNKNOWN);
    }

    <T> T unobserved(Statement statement, SqlCall<T> write) throws SQLException {
        return unlocked(State.UNOBSERVED, statement, write);
    }

    /** Compiles or runs a statement that is neither a query, a write nor DDL. */
    <T> T other(SqlStatement text, @Nullable Statement statement, SqlCall<T> call) throws SQLException {
        boolean pragma = text.verb().equals("pragma");
        boolean sets = pragma && (text.text().contains("=") || !text.calls().isEmpty());
        if (sets && namesAny(text, MODES)) {
            return unlocked(State.MAINTAINING, statement, () -> {
                writer.makeWay();
                changingMode = true;
                T result = call.call();
                writer.locksExclusively(sql.locksExclusively());
                return result;
            });
        }
        boolean writes = WRITING_VERBS.contains(text.verb())
                || (pragma && namesAny(text, WRITING_PRAGMAS))
                || (sets && namesAny(text, STORED_SETTINGS));
        return writes && statement != null ? unlocked(State.MAINTAINING, statement, call) : call.call();
    }

    private static boolean namesAny(SqlStatement text, Set<String> names) {
        return names.stream().anyMatch(name -> text.mentions(name) || text.calls(name));
    }

    private <T> T unlocked(State kind, @Nullable Statement statement, SqlCall<T> write) throws SQLException {
        if (state == State.LOCKED) {
            return write.call();
        }
        if (state == State.IDLE) {
            writer.beginUnlocked(this::versionUnlessInTransaction);
        }
        state = kind;
        hookFired = false;
        T result = write.call();
        if (statement != null && (result instanceof ResultSet || Boolean.TRUE.equals(result))) {
            unread.add(statement);
        }
        return result;
    }

    void beforeExclusiveBegin() {
        monitor.beforeExclusiveBegin();
    }

    /** The application has got hold of the driver's connection. */
    void unwrapped() {
        bypassed = true;
        writer.catchUp(this::versionUnlessInTransaction);
    }

    /** SQLite's commit hook or rollback hook has fired. */
    void transactionEnds(boolean inCall) {
        hookFired = true;
        if (!inCall) {
            bypassed = true;
            if (state == State.LOCKED) {
                state = State.IDLE;
                writer.abandon();
            }
        }
    }

    /** A commit or a rollback has succeeded. If a transaction is open now, it is the driver's next, and empty. */
    void steeredToEnd() {
        steeredToEnd = true;
    }

    /** True if that may have ended a write. */
    boolean resultsEnded(Statement statement) {
        return !unread.isEmpty() && unread.remove(statement);
    }

    /** A call through the wrapper has ended. */
    void leave(boolean failed) {
        boolean fresh = steeredToEnd;
        steeredToEnd = false;
        if (state == State.IDLE || (state != State.LOCKED && !unread.isEmpty())) {
            return;
        }
        boolean fired = hookFired;
        hookFired = false;
        if (fresh || (fired ? !(failed && inTransaction()) : state == State.MAINTAINING && !inTransaction())) {
            state = State.IDLE;
            writer.finish(fresh ? this::versionAfterCommit : this::versionUnlessInTransaction);
        }
    }

    /** The connection goes back to the pool. */
    void release() throws SQLException {
        try {
            for (Statement statement : unread) {
                statement.close();
            }
        } finally {
            unread.clear();
            if (state == State.UNOBSERVED || state == State.MAINTAINING) {
                state = State.IDLE;
                writer.finish(this::versionUnlessInTransaction);
            } else if (bypassed) {
                writer.settle(this::versionUnlessInTransaction);
            }
            bypassed = false;
        }
    }

    private boolean inTransaction() {
        try {
            return sql.inTransaction();
        } catch (SQLException closed) {
            return false;
        }
    }

    // Reading it would pin a snapshot on the application's transaction.
    private long versionUnlessInTransaction() {
        return version(() -> sql.inTransaction() ? DataVersion.UNKNOWN : readWithoutWaiting());
    }

    private long versionAfterCommit() {
        return version(() -> {
            if (sql.connection().getAutoCommit() || !sql.inTransaction()) {
                return readWithoutWaiting();
            }
            sql.runOften("COMMIT");
            return Cleanup.always(() -> readWithoutWaiting(), () -> sql.begin("BEGIN"));
        });
    }

    private long readWithoutWaiting() throws SQLException {
        int timeout =
                writer.mayWait() ? (int) sql.query("PRAGMA busy_timeout").get(0).number(0) : 0;
        if (timeout == 0) {
            return sql.number(DataVersion.QUERY);
        }
        sql.db().busy_timeout(0);
        return Cleanup.always(
                () -> sql.number(DataVersion.QUERY), () -> sql.db().busy_timeout(timeout));
    }

    private static long version(SqlCall<Long> read) {
        try {
            return read.call();
        } catch (SQLException failure) {
            LOG.debug("Could not read a connection's data_version.", failure);
            return DataVersion.UNKNOWN;
        }
    }
}
