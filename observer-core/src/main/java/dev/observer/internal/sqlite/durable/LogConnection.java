package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.session.SqliteSession;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;
import org.sqlite.SQLiteConnection;

/**
 * Where we read the log and run deferred writes: on a connection outside the pool, or on a borrowed one where no second can
 * reach the database.
 */
public final class LogConnection {
    private static final int BUSY_MILLIS = 50;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final DataSource pool;
    private final SqlFunction<Connection, SqliteSession> sessions;
    private final IdleGate idleGate;
    private final String url;
    private final @Nullable Properties properties;
    private final ReentrantLock lock = new ReentrantLock(true);
    private final ReentrantLock lookupLock = new ReentrantLock();
    private @Nullable RawConnection own;
    private @Nullable Connection lookups;

    public LogConnection(
            DataSource pool,
            SqlFunction<Connection, SqliteSession> sessions,
            IdleGate idleGate,
            RawConnection first,
            String path)
            throws SQLException {
        this.pool = pool;
        this.sessions = sessions;
        this.idleGate = idleGate;
        this.url = first.db().getUrl();
        this.properties = first.sharesFile(path)
                ? (Properties) first.db().getConfig().toProperties().clone()
                : null;
    }

    public boolean isOutsidePool() {
        return properties != null;
    }

    /** Runs the work in a transaction that only reads. */
    public <T> T read(SqlFunction<RawConnection, T> work) throws SQLException {
        for (Deadline deadline = Deadline.after(TIMEOUT); ; ) {
            try {
                return call(sql -> idleGate.exclusively(() -> sql.transaction("BEGIN", () -> {
                    T result = work.apply(sql);
                    idleGate.journalModeIs(
                            sql.query("PRAGMA main.journal_mode").get(0).text(0));
                    return result;
                })));
            } catch (SQLException failure) {
                if (!RawConnection.isBusy(failure) || deadline.hasPassed()) {
                    throw failure;
                }
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    /**
     * Whether a query finds a committed row. The calling thread may be in a transaction, for which our other work waits, so
     * this has a connection of its own and waits for no lock on the file. False where only the pool reaches the database.
     */
    public boolean finds(Fragment query) throws SQLException {
        if (properties == null) {
            return false;
        }
        lookupLock.lock();
        try {
            Connection open = lookups != null ? lookups : connect(properties, 0);
            lookups = open;
            return idleGate.exclusively(() -> !query.query(open, row -> true).isEmpty());
        } finally {
            lookupLock.unlock();
        }
    }

    /** Runs the work at an idle moment, in a transaction with the write lock. False if now is not such a moment. */
    <T> boolean tryWrite(Duration drain, SqlFunction<RawConnection, T> work, Consumer<T> committed)
            throws SQLException {
        try {
            return call(sql -> idleGate.run(drain, () -> {
                committed.accept(sql.transaction("BEGIN IMMEDIATE", () -> work.apply(sql)));
                return true;
            }));
        } catch (SQLException failure) {
            if (RawConnection.isBusy(failure)) {
                return false;
            }
            throw failure;
        }
    }

    private <T> T call(SqlFunction<RawConnection, T> work) throws SQLException {
        if (properties == null) {
            return DataSources.withConnection(
                    pool, connection -> sessions.apply(connection).borrowed().betweenTransactions(work));
        }
        lock.lock();
        try {
            if (own == null) {
                own = new RawConnection(connect(properties, BUSY_MILLIS));
            }
            return work.apply(own);
        } finally {
            lock.unlock();
        }
    }

    private SQLiteConnection connect(Properties settings, int busyMillis) throws SQLException {
        SQLiteConnection connection = org.sqlite.JDBC.createConnection(url, settings);
        connection.setBusyTimeout(busyMillis);
        return connection;
    }

    /** The next call makes a new connection. */
    public void close() {
        lookupLock.lock();
        try {
            JdbcUtils.closeConnection(lookups);
            lookups = null;
        } finally {
            lookupLock.unlock();
        }
        lock.lock();
        try {
            JdbcUtils.closeConnection(own == null ? null : own.connection());
            own = null;
        } finally {
            lock.unlock();
        }
    }
}
