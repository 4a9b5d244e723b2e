package dev.observer.internal.engine;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps a router, or a pool that was made anew, from leading writes to tables that should be observed and are not. A
 * connection with the URL of the DataSource's first costs no query.
 */
final class Routes {

    private static final String[] TABLE_TYPES = {"TABLE", "PARTITIONED TABLE"};

    private final CaptureContext context;
    private final Capture capture;
    private final Session uncaptured;
    private final String firstUrl;
    private final Map<String, Finding> findings = new ConcurrentHashMap<>();

    /** {@code unheard} is a table there that is to be observed, and whose changes nobody would hear. */
    private record Finding(
            Route route, @Nullable TableName unheard, Selection selection, long clock, Deadline expiry) {}

    Routes(CaptureContext context, Capture capture, Session uncaptured, Connection first) throws SQLException {
        this.context = context;
        this.capture = capture;
        this.uncaptured = uncaptured;
        this.firstUrl = String.valueOf(first.getMetaData().getURL());
    }

    Session open(Connection connection) throws SQLException {
        Selection selection = context.selection().get();
        String url = selection.isEmpty() ? firstUrl : urlOf(connection);
        if (url.equals(firstUrl)) {
            return capture.open(connection);
        }
        Finding finding = findings.get(url);
        if (finding == null || !isCurrent(finding, selection)) {
            finding = examine(connection, selection);
            findings.values().removeIf(known -> known.expiry().hasPassed());
            findings.put(url, finding);
        }
        Route route = finding.route();
        TableName unheard = finding.unheard();
        // The router's target may be a DataSource that is observed in its own right.
        if (unheard != null && !DataSourceProxy.isObserved(connection)) {
            return sql -> readOrRefuse(connection, route, unheard, uncaptured.plan(sql));
        }
        return route == Route.OBSERVED || route == Route.OTHER_SCHEMA ? capture.open(connection) : uncaptured;
    }

    // The driver's own, since a pool that is asked for metadata rolls the connection back when it returns.
    private static String urlOf(Connection connection) throws SQLException {
        Connection driver =
                connection.isWrapperFor(Connection.class) ? connection.unwrap(Connection.class) : connection;
        return String.valueOf(driver.getMetaData().getURL());
    }

    private boolean isCurrent(Finding finding, Selection selection) {
        long now = context.clock().now();
        return !finding.expiry().hasPassed()
                && (finding.route() == Route.OBSERVED
                        || (now != SchemaClock.IN_FLUX
                                && now == finding.clock()
                                && selection.equals(finding.selection())));
    }

    private Finding examine(Connection connection, Selection selection) throws SQLException {
        long clock = context.clock().now();
        // The application must find no transaction begun.
        boolean manual = !connection.getAutoCommit();
        if (manual) {
            connection.setAutoCommit(true);
        }
        return Cleanup.always(
                () -> {
                    Route route = capture.routeOf(connection);
                    return new Finding(
                            route,
                            route == Route.OBSERVED ? null : unheardTable(connection, route, selection),
                            selection,
                            clock,
                            Deadline.after(context.settings().schemaCheckInterval()));
                },
                () -> {
                    if (manual && !connection.isClosed()) {
                        connection.setAutoCommit(false);
                    }
                });
    }

    private @Nullable TableName unheardTable(Connection connection, Route route, Selection selection)
            throws SQLException {
        Naming naming = capture.naming();
        DatabaseMetaData metaData = connection.getMetaData();
        String ownSchema = schemaOf(connection.getSchema(), connection.getCatalog(), naming);
        try (ResultSet tables = metaData.getTables(null, null, "%", TABLE_TYPES)) {
            while (tables.next()) {
                TableName table = new TableName(
                        schemaOf(tables.getString("TABLE_SCHEM"), tables.getString("TABLE_CAT"), naming),
                        tables.getString("TABLE_NAME"));
                boolean byOwnName = selection.observes(table, naming);
                boolean unqualified = table.schema().equals(ownSchema)
                        && selection.observes(new TableName(naming.defaultSchema(), table.table()), naming);
                if (route == Route.OTHER_SCHEMA ? unqualified && !byOwnName : unqualified || byOwnName) {
                    return table;
                }
            }
        }
        return null;
    }

    // MySQL's drivers call a schema a catalog, and SQLite's has neither.
    private static String schemaOf(@Nullable String schema, @Nullable String catalog, Naming naming) {
        return schema != null ? schema : catalog != null ? catalog : naming.defaultSchema();
    }

    // Decided for each statement, because a transaction is made read-only after it has its connection.
    private Plan readOrRefuse(Connection connection, Route route, TableName unheard, Plan plan) throws SQLException {
        // On a server even a SELECT can write, through a function.
        boolean forReading = route == Route.OTHER_FILE
                || connection.isReadOnly()
                || TransactionSynchronizationManager.isCurrentTransactionReadOnly();
        if (forReading && plan.statements().stream().noneMatch(sql -> sql.kind() == SqlStatement.Kind.WRITE)) {
            return plan;
        }
        throw new SQLNonTransientException("DataSource \"" + context.name()
                + "\" has led to another database than the one that it observes. That has the table " + unheard
                + ", whose changes no listener would hear, so it may only be read, in a read-only transaction."
                + " Give each database a DataSource bean, and list those in observer.data-sources."
                + (route == Route.OTHER_SCHEMA ? " Or observe that table by its full name." : "")
                + " If the application has moved to that database, restart it.");
    }
}
