package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.sql.DataSource;
import org.sqlite.SQLiteConnection;

/** Keeps a session for each physical connection of one DataSource. */
public final class Sessions {
    private final DataSource pool;
    private final Function<RawConnection, SqliteSession> factory;
    private final Map<SQLiteConnection, SqliteSession> sessions = new ConcurrentHashMap<>();

    private volatile boolean closed;

    public Sessions(DataSource pool, Function<RawConnection, SqliteSession> factory) {
        this.pool = pool;
        this.factory = factory;
    }

    public interface Work<T> {
        T run(BorrowedConnection session, boolean justBorrowed) throws SQLException;
    }

    public SqliteSession of(Connection connection) throws SQLException {
        SQLiteConnection physical = connection.unwrap(SQLiteConnection.class);
        SqliteSession session = sessions.get(physical);
        if (session != null) {
            return session;
        }
        forgetClosed();
        SqliteSession made = sessions.computeIfAbsent(physical, key -> factory.apply(new RawConnection(key)));
        if (closed) {
            made.borrowed().retire();
        }
        return made;
    }

    // A caller that holds the pool's only connection could not get another.
    public <T> T with(Work<T> work) throws SQLException {
        BorrowedConnection held = sessions.values().stream()
                .map(SqliteSession::borrowed)
                .filter(session -> session.isHeldByThisThread() && !session.isClosed())
                .findFirst()
                .orElse(null);
        if (held != null) {
            return work.run(held, false);
        }
        return DataSources.withConnection(pool, connection -> {
            return Cleanup.always(
                    () -> work.run(of(connection).borrowed(), true), () -> endEmptyTransaction(connection));
        });
    }

    // The pool has not seen our reads, and would hand the snapshot that they pinned to the next user.
    private void endEmptyTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit() && of(connection).borrowed().isIdle()) {
            connection.rollback();
        }
    }

    /** Takes our triggers off the connections, for a pool that lives on. One that is in use follows when it is returned. */
    public void close() {
        closed = true;
        forgetClosed();
        sessions.values().forEach(session -> session.borrowed().retire());
    }

    private void forgetClosed() {
        sessions.values().removeIf(session -> session.borrowed().isClosed());
    }
}
