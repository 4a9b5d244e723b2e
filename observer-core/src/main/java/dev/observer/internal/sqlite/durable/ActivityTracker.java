package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Tells {@link IdleGate} when one connection may have a transaction, be it only that of a query that is still being read. */
final class ActivityTracker {
    private final RawConnection sql;
    private final StoredLog storedLog;
    private final ReentrantLock lock = new ReentrantLock();
    private final Set<Statement> reading = new HashSet<>();
    private volatile boolean inside;
    private boolean begunByText;
    private int calls;

    ActivityTracker(RawConnection sql, StoredLog storedLog) {
        this.sql = sql;
        this.storedLog = storedLog;
    }

    /** Makes a call on the connection. With no statement, it is one that may begin or end a transaction. */
    <T> T during(@Nullable Statement statement, SqlCall<T> call) throws SQLException {
        if (!storedLog.isOn()) {
            return call.call();
        }
        update(() -> calls++);
        boolean rows = false;
        try {
            T result = call.call();
            rows = result instanceof ResultSet || Boolean.TRUE.equals(result);
            return result;
        } finally {
            boolean open = rows;
            boolean begun = statement == null ? mayBeInTransaction() : begunByText;
            update(() -> {
                calls--;
                begunByText = begun;
                if (open && statement != null) {
                    reading.add(statement);
                } else {
                    reading.remove(statement);
                }
            });
        }
    }

    void resultsEnded(Statement statement) {
        if (inside) {
            update(() -> reading.remove(statement));
        }
    }

    void released() {
        lock.lock();
        try {
            reading.clear();
            move(false);
        } finally {
            lock.unlock();
        }
    }

    private boolean mayBeInTransaction() {
        try {
            return !isManual() && sql.inTransaction();
        } catch (SQLException closed) {
            return false;
        }
    }

    private boolean isManual() {
        return !sql.connection().getConnectionConfig().isAutoCommit();
    }

    private void update(Runnable change) {
        lock.lock();
        try {
            change.run();
            move(calls > 0 || begunByText || !reading.isEmpty() || isManual());
        } finally {
            lock.unlock();
        }
    }

    private void move(boolean in) {
        if (in && !inside) {
            storedLog.idleGate().enter();
        } else if (inside && !in) {
            storedLog.idleGate().leave();
        }
        inside = in;
    }
}
