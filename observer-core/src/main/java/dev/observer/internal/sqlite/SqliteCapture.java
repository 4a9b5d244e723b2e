package dev.observer.internal.sqlite;

import dev.observer.internal.capture.Capture;
import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Periodic;
import dev.observer.internal.config.Inventory;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** Keeps a session for each physical connection of one DataSource, and watches for other clients' DDL. */
final class SqliteCapture implements Capture {

    private static final Log LOG = LogFactory.getLog(SqliteCapture.class);

    private final CaptureContext context;
    private final Shared shared;
    private final Publisher publisher;
    private final DatabaseFile main;
    private final Map<SQLiteConnection, SqliteSession> sessions = new ConcurrentHashMap<>();
    private @Nullable Periodic schemaCheck;

    SqliteCapture(CaptureContext context, Connection first) throws SQLException {
        this.context = context;
        this.shared = new Shared(context);
        this.publisher = new Publisher(context, shared);
        this.main = mainFile(first.unwrap(SQLiteConnection.class));
    }

    @Override
    public Naming naming() {
        return SqliteDialect.NAMING;
    }

    @Override
    public Session open(Connection connection) throws SQLException {
        SqliteSession session = session(connection);
        session.borrowed();
        return session;
    }

    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        boolean same = connection.isWrapperFor(SQLiteConnection.class)
                && mainFile(connection.unwrap(SQLiteConnection.class)).equals(main);
        return same ? open(connection) : null;
    }

    private DatabaseFile mainFile(SQLiteConnection connection) throws SQLException {
        Native sql = new Native(connection);
        return shared.file(sql, "main", sql.query("PRAGMA database_list").get(0).text(2));
    }

    private SqliteSession session(Connection connection) throws SQLException {
        SQLiteConnection physical = connection.unwrap(SQLiteConnection.class);
        SqliteSession session = sessions.get(physical);
        if (session != null) {
            return session;
        }
        sessions.values().removeIf(SqliteSession::isClosed);
        return sessions.computeIfAbsent(physical, key -> new SqliteSession(Parts.of(key, shared, publisher)));
    }

    @Override
    public void selectionChanged() throws SQLException {
        // Each write looks at the selection itself. But naming what an open transaction has missed takes a schema.
        if (main.published() == null && !context.selection().get().isEmpty()) {
            refreshSchema();
        }
    }

    @Override
    public void refreshSchema() throws SQLException {
        withSession((session, justBorrowed) -> session.look(justBorrowed, false));
    }

    @Override
    public Inventory inventory() throws SQLException {
        Set<String> schemas = new HashSet<>();
        Map<TableName, List<String>> tables = new HashMap<>();
        Map<TableName, String> unobservable = new HashMap<>();
        withSession((session, justBorrowed) -> {
            for (Map.Entry<Attachment, Catalog> schema :
                    session.look(justBorrowed, false).entrySet()) {
                Attachment attachment = schema.getKey();
                schemas.add(attachment.schema());
                schema.getValue()
                        .tables()
                        .values()
                        .forEach(table -> tables.put(attachment.name(table), table.columnNames()));
                schema.getValue()
                        .unobservable()
                        .forEach((name, why) -> unobservable.put(new TableName(attachment.schema(), name), why));
                session.hazards(attachment, schema.getValue()).forEach(LOG::warn);
            }
        });
        return new Inventory(naming(), schemas, tables, unobservable, shared.knownExclusions());
    }

    // A caller that holds the pool's only connection could not get another.
    private void withSession(Work work) throws SQLException {
        SqliteSession held = sessions.values().stream()
                .filter(session -> session.isHeldByThisThread() && !session.isClosed())
                .findFirst()
                .orElse(null);
        if (held != null) {
            work.run(held, false);
            return;
        }
        DataSources.withConnection(context.target(), connection -> {
            try {
                work.run(session(connection), true);
                return true;
            } finally {
                endEmptyTransaction(connection);
            }
        });
    }

    // The pool has not seen our reads, and would hand the snapshot that they pinned to the next user.
    private void endEmptyTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit() && session(connection).isIdle()) {
            connection.rollback();
        }
    }

    @Override
    public void start() {
        schemaCheck = new Periodic(
                "observer-schema-check-" + context.name(), context.settings().schemaCheckInterval(), () -> {
                    refreshSchema();
                    return true;
                });
    }

    @Override
    public boolean flush(Deadline deadline) {
        return publisher.catchUp(deadline);
    }

    @Override
    public void stop() {
        if (schemaCheck != null) {
            schemaCheck.stop();
            schemaCheck = null;
        }
    }

    @Override
    public void close() {
        sessions.values().removeIf(SqliteSession::isClosed);
    }

    private interface Work {
        void run(SqliteSession session, boolean justBorrowed) throws SQLException;
    }
}
