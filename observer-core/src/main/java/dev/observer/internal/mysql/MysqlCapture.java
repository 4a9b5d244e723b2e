package dev.observer.internal.mysql;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.log.History;
import dev.observer.internal.log.LogHistory;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.log.MysqlInstaller;
import dev.observer.internal.mysql.log.MysqlStoreSql;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.session.MysqlSession;
import dev.observer.internal.mysql.value.MysqlTimes;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.state.Storage;
import dev.observer.internal.state.StoreSql;
import dev.observer.internal.support.ConfigurationException;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Capture from the binary log. It touches the server only once there is something to observe. */
final class MysqlCapture implements Capture {

    private final CaptureContext context;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Installation installed;
    private volatile @Nullable MysqlRoutes routes;
    private volatile @Nullable MysqlTimes times;

    MysqlCapture(CaptureContext context) {
        this.context = context;
    }

    @Override
    public Naming naming() {
        return requireNonNull(installed).tables().naming();
    }

    @Override
    public TimeReader connectionTimes() {
        return requireNonNull(times);
    }

    @Override
    public Session open(Connection connection) throws SQLException {
        Installation known = installed;
        // A connection that only reads may lead to a replica.
        if (known == null && !context.selection().get().isEmpty() && !connection.isReadOnly()) {
            known = install(databaseOf(connection));
        }
        return known == null ? MysqlSession::unchanged : known.open(connection);
    }

    @Override
    public Route routeOf(Connection connection) throws SQLException {
        Installation known = installed;
        return known == null
                ? Route.OBSERVED
                : requireNonNull(routes).of(connection, known.storage().log());
    }

    /** The log has every client's changes, provided that the claims are made first. A migration's login may not write a context. */
    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        if (!new MysqlDialect().recognises(connection.getMetaData())) {
            return null;
        }
        installed();
        return MysqlSession::unchanged;
    }

    private Installation installed() throws SQLException {
        Installation known = installed;
        // The connection goes back first, since catching up may take longer than the server lets it be idle.
        return known != null ? known : install(DataSources.withConnection(context.target(), this::databaseOf));
    }

    private record Found(OwnTables tables, MysqlConnector connector, String server, MysqlTimes times) {}

    private Found databaseOf(Connection sample) throws SQLException {
        String database = MysqlQueries.currentDatabase(sample);
        if (database.isEmpty()) {
            throw new ConfigurationException(
                    "DataSource \"" + context.name()
                            + "\" has no default database, and Observer names its own after that.",
                    "Put the application's database in the JDBC URL, as in jdbc:mysql://host/shop.");
        }
        return new Found(
                tablesBeside(database),
                new MysqlConnector(context.target(), sample),
                MysqlRoutes.serverOf(sample),
                new MysqlTimes(sample));
    }

    private Installation install(Found database) throws SQLException {
        lock.lock();
        try {
            Installation known = installed;
            if (known == null) {
                known = new Installation(context, database.tables(), database.connector());
                routes = new MysqlRoutes(database.tables(), database.server());
                times = database.times();
                installed = known;
                context.registered().accept(known.storage());
            }
            return known;
        } finally {
            lock.unlock();
        }
    }

    private OwnTables tablesBeside(String database) {
        return new OwnTables(database, context.settings().prefix());
    }

    @Override
    public void selectionChanged() throws SQLException {
        if (installed != null || !context.selection().get().isEmpty()) {
            installed().claim();
        }
    }

    /** Every client's DDL is in the log, so there is nothing to look for. */
    @Override
    public void refreshSchema() {}

    @Override
    public Inventory inventory() throws SQLException {
        return installed().inventory();
    }

    @Override
    public Optional<Storage> storage() throws SQLException {
        boolean exists = installed != null
                || DataSources.withConnection(
                        context.target(),
                        connection -> new MysqlInstaller(tablesBeside(MysqlQueries.currentDatabase(connection)))
                                .isInstalled(connection));
        return exists ? Optional.of(installed().storage()) : Optional.empty();
    }

    @Override
    public List<Layout> layouts() throws SQLException {
        return installed().storage().snapshots().layouts(context.selection().get());
    }

    @Override
    public History history() throws SQLException {
        return new LogHistory(
                installed().storage().log(), context.settings().delivery().maxBatchSize());
    }

    @Override
    public String messageTable(Connection connection, MessageTable table) throws SQLException {
        return installed().storage().state().table(table);
    }

    @Override
    public StoreSql storeSql() {
        return new MysqlStoreSql();
    }

    @Override
    public String means() {
        return "the binary log";
    }

    @Override
    public @Nullable String problem() {
        Installation known = installed;
        return known == null ? null : known.problem();
    }

    @Override
    public void start() throws SQLException {
        installed().start();
    }

    @Override
    public boolean flush(Deadline deadline) {
        Installation known = installed;
        return known == null || known.flush(deadline);
    }

    @Override
    public void stop() {
        Installation known = installed;
        if (known != null) {
            known.stop();
        }
    }

    @Override
    public void close() {
        stop();
    }
}
