package dev.observer.internal.sqlite;

import dev.observer.internal.jdbc.DataSources;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.sql.DataSource;
import org.sqlite.SQLiteConnection;

/** Keeps a session for each physical connection of one DataSource. */
final class Sessions {
    private final DataSource pool;
    private final Function<Native, SqliteSession> factory;
    private final Map<SQLiteConnection, SqliteSession> sessions = new ConcurrentHashMap<>();

    Sessions(DataSource pool, Function<Native, SqliteSession> factory) {
        this.pool = pool;
        this.factory = factory;
    }

    interface Work<T> {
        T run(Loans session, boolean justBorrowed) throws SQLException;
    }

    SqliteSession of(Connection connection) throws SQLException {
        SQLiteConnection physical = connection.unwrap(SQLiteConnection.class);
        SqliteSession session = sessions.get(physical);
        if (session != null) {
            return session;
        }
        forgetClosed();
        return sessions.computeIfAbsent(physical, key -> factory.apply(new Native(key)));
    }

    // A caller that holds the pool's only connection could not get another.
    <T> T with(Work<T> work) throws SQLException {
        Loans held = sessions.values().stream()
                .map(SqliteSession::loans)
                .filter(session -> session.isHeldByThisThread() && !session.isClosed())
                .findFirst()
                .orElse(null);
        if (held != null) {
            return work.run(held, false);
        }
        return DataSources.withConnection(pool, connection -> {
            try {
                return work.run(of(connection).loans(), true);
            } finally {
                endEmptyTransaction(connection);
            }
        });
    }

    // The pool has not seen our reads, and would hand the snapshot that they pinned to the next user.
    private void endEmptyTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit() && of(connection).loans().isIdle()) {
            connection.rollback();
        }
    }

    void forgetClosed() {
        sessions.values().removeIf(session -> session.loans().isClosed());
    }
}
