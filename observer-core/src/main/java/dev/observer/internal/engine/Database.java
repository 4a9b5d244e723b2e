package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Traces;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.MappedTimes;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** The database behind a DataSource. Which kind it is shows at the first connection, so none is made without need. */
final class Database {

    private static final Log LOG = LogFactory.getLog(Database.class);

    private final CaptureContext context;
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final AtomicBoolean passedOver = new AtomicBoolean();
    private final boolean ruledOut;
    private final BackgroundStart background;
    private volatile boolean answered;
    private volatile @Nullable Identity identity;

    /** What a database offers: tables and capture, tables alone, or neither. */
    private record Identity(
            String product,
            @Nullable Dialect dialect,
            @Nullable TableDialect tables,
            @Nullable Capture capture,
            @Nullable SqlFunction<Connection, Session> opener) {}

    Database(BackgroundStart background, CaptureContext given) {
        this.background = background;
        this.context = new CaptureContext(
                given.name(),
                DataSourceProxy.poolOf(given.target()),
                given.settings(),
                given.selection(),
                given.backlog(),
                given.progress(),
                given.pages(),
                given.clock(),
                given.workers(),
                given.consumers(),
                given.registered(),
                given.values());
        this.ruledOut = Dialects.rulesOut(context.target());
        if (ruledOut) {
            identity = new Identity("its database", null, null, null, null);
            warn(unsupported("its database"));
        }
    }

    /** Whether it is clear without a connection that the database is unsupported. */
    boolean isRuledOut() {
        return ruledOut;
    }

    /** Whether a connection has ever been made. */
    boolean hasAnswered() {
        return answered;
    }

    /** Whether the failure is that of a database which gives no connection, or has ended one. */
    boolean isOutage(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException sql) {
                String state = sql.getSQLState();
                return !answered
                        || (state == null
                                ? sql instanceof SQLTransientConnectionException
                                : state.startsWith("08") || state.startsWith("57P"));
            }
            if (cause instanceof ConfigurationException) {
                return false;
            }
        }
        return false;
    }

    /** The capture, if a connection has been made. */
    @Nullable
    Capture known() {
        Identity found = identity;
        return found == null ? null : found.capture();
    }

    /** The capture, or null with a warning where the database has none. It connects if it must. */
    @Nullable
    Capture capture() throws SQLException {
        Identity found = identity;
        if (found == null) {
            found = DataSources.withConnection(context.target(), this::identify);
        }
        if (found.capture() == null) {
            warn(whyNoCapture());
        }
        return found.capture();
    }

    @Nullable
    SqlFunction<Connection, Session> opener(Connection connection) throws SQLException {
        try {
            return identify(connection).opener();
        } catch (SQLException | LinkageError failure) {
            if (!context.selection().get().isEmpty()) {
                throw failure;
            }
            passOver(failure);
            return null;
        }
    }

    private Session open(Routes routes, Connection connection, Session unobserved) throws SQLException {
        try {
            return routes.open(connection);
        } catch (SQLException failure) {
            if (!context.selection().get().isEmpty()) {
                throw failure;
            }
            passOver(failure);
            return unobserved;
        } catch (ConfigurationException refusal) {
            if (!background.isWaiting()) {
                throw refusal;
            }
            return withoutCapture(unobserved, refusal);
        }
    }

    /** Live listeners get a gap at the start. A durable consumer that is not stored yet cannot, so it must miss no write. */
    private Session withoutCapture(Session unobserved, ConfigurationException refusal) {
        if (context.consumers().get().isEmpty() && !context.selection().get().wantsMessages()) {
            return unobserved;
        }
        return sql -> {
            Plan plan = unobserved.plan(sql);
            if (plan.statements().stream().anyMatch(statement -> statement.kind() == SqlStatement.Kind.WRITE)) {
                throw new SQLNonTransientException(
                        "DataSource \"" + context.name() + "\" may only be read until Observer can capture its changes,"
                                + " or durable consumers would lose them. " + refusal.getMessage(),
                        refusal);
            }
            return plan;
        };
    }

    // With nothing to observe, the application gets the connection that it would have got without us.
    private void passOver(Throwable failure) {
        if (!passedOver.getAndSet(true)) {
            LOG.warn("A connection of DataSource \"" + context.name() + "\" cannot be observed, and is used as it is: "
                    + failure + ". To observe tables, its connections must all unwrap to the application's own copy of"
                    + " one driver.");
        }
    }

    /** Makes the events of a database that has a capture. */
    Events events(MappedTimes times, Traces traces) {
        Identity found = requireNonNull(identity);
        Capture capture = requireNonNull(found.capture());
        return new Events(
                context.name(),
                capture.naming(),
                requireNonNull(found.tables()).rowFactory().readBy(capture.connectionTimes()),
                times,
                traces);
    }

    /** For a database that has a capture. */
    QueryDialect queries() {
        return requireNonNull(requireNonNull(identity).dialect()).queries();
    }

    TableDialect tables(Connection connection) throws SQLException {
        Identity found = identify(connection);
        if (found.tables() == null) {
            throw new InvalidDataAccessApiUsageException("The repository helper does not support "
                    + connection.getMetaData().getDatabaseProductName()
                    + ". It works on SQLite, PostgreSQL 14 or later, MySQL and MariaDB.");
        }
        return found.tables();
    }

    private Identity identify(Connection connection) throws SQLException {
        Identity found = identity;
        if (found != null) {
            return found;
        }
        lock.lock();
        try {
            found = identity != null ? identity : examine(connection);
            identity = found;
            return found;
        } finally {
            lock.unlock();
        }
    }

    private Identity examine(Connection connection) throws SQLException {
        DatabaseMetaData metaData = connection.getMetaData();
        String product = metaData.getDatabaseProductName() + " " + metaData.getDatabaseMajorVersion();
        if (!answered) {
            answered = true;
            background.wake();
        }
        Dialect dialect = Dialects.of(metaData);
        if (dialect == null) {
            warn(unsupported(product));
            return new Identity(product, null, null, null, null);
        }
        TableDialect tables = dialect.tables(context.settings(), connection);
        Capture capture = dialect.capture(context, connection);
        Splitter splitter = new Splitter(tables.syntax());
        Session watchingDdl = sql -> Plan.unchanged(sql, splitter.split(sql));
        Routes routes = capture == null ? null : new Routes(context, capture, watchingDdl, connection);
        return new Identity(
                product,
                dialect,
                tables,
                capture,
                opened -> routes == null ? watchingDdl : open(routes, opened, watchingDdl));
    }

    /** For a database that is known to have no capture. Tests may put an embedded one in the place of the real one. */
    void refuseDurableConsumers() {
        List<String> names = context.consumers().get().stream()
                .map(ConsumerSpec::name)
                .filter(name -> !context.settings().consuming().excludes(name))
                .sorted()
                .toList();
        if (!names.isEmpty()
                && !Dialects.isEmbedded(
                        context.target(), requireNonNull(identity).product())) {
            throw new ConfigurationException(
                    "The durable consumers " + names + " would lose every change, because DataSource \""
                            + context.name() + "\" publishes no events. " + whyNoCapture(),
                    "Provide that, or remove those consumers, or set observer.enabled=false.");
        }
    }

    /** A sentence, for a database that is known to have no capture. */
    String whyNoCapture() {
        Identity found = requireNonNull(identity);
        return found.dialect() == null
                ? unsupported(found.product())
                : found.dialect().whyNoCapture();
    }

    private static String unsupported(String product) {
        return "Observer does not support " + product
                + " for that, only SQLite, PostgreSQL 14 or later, MySQL and MariaDB.";
    }

    private void warn(String reason) {
        if (!warned.getAndSet(true)) {
            LOG.warn("DataSource \"" + context.name() + "\" publishes no events: " + reason);
        }
    }
}
