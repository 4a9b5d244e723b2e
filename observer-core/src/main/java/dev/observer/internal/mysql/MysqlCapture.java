package dev.observer.internal.mysql;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.log.MysqlInstaller;
import dev.observer.internal.mysql.log.MysqlStoreSql;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.session.MysqlSession;
import dev.observer.internal.mysql.value.MysqlTimes;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.server.ServerCapture;
import dev.observer.internal.state.StoreSql;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Capture from the binary log, as the application's connections and migrations meet it. */
final class MysqlCapture extends ServerCapture<MysqlBackend> {

    MysqlCapture(CaptureContext context) {
        super(context, "the binary log");
    }

    @Override
    protected boolean hasOwnTables(Connection connection) throws SQLException {
        return new MysqlInstaller(tablesBeside(MysqlQueries.currentDatabase(connection))).isInstalled(connection);
    }

    // The connection goes back first, since catching up may take longer than the server lets it be idle.
    @Override
    protected MysqlBackend install() throws SQLException {
        return installOnce(DataSources.withConnection(context.target(), this::installationFor));
    }

    @Override
    protected MysqlBackend install(Connection connection) throws SQLException {
        return installOnce(installationFor(connection));
    }

    /** Learns what it needs from the sample now, and does not use it later. */
    private SqlCall<MysqlBackend> installationFor(Connection sample) throws SQLException {
        String database = MysqlQueries.currentDatabase(sample);
        if (database.isEmpty()) {
            throw new ConfigurationException(
                    "DataSource \"" + context.name()
                            + "\" has no default database, and Observer names its own after that.",
                    "Put the application's database in the JDBC URL, as in jdbc:mysql://host/shop.");
        }
        OwnTables tables = tablesBeside(database);
        MysqlConnector connector = new MysqlConnector(context.target(), sample);
        MysqlRoutes routes = new MysqlRoutes(tables, MysqlRoutes.serverOf(sample));
        MysqlTimes times = new MysqlTimes(sample);
        return () -> new MysqlBackend(context, tables, connector, routes, times);
    }

    private OwnTables tablesBeside(String database) {
        return new OwnTables(database, context.settings().prefix());
    }

    @Override
    protected Session newSession(Connection connection) {
        MysqlBackend known = backendIfInstalled();
        return known == null ? MysqlSession::unchanged : known.open(connection);
    }

    /** The log has every client's changes, provided that the claims are made first. A migration's login may not write a context. */
    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        if (!new MysqlDialect().recognises(connection.getMetaData())) {
            return null;
        }
        backend();
        return MysqlSession::unchanged;
    }

    @Override
    public TimeReader connectionTimes() {
        return requireNonNull(backendIfInstalled()).times();
    }

    /** Every client's DDL is in the log, so there is nothing to look for. */
    @Override
    public void refreshSchema() {}

    @Override
    public String messageTable(Connection connection, MessageTable table) throws SQLException {
        return backend().storage().state().table(table);
    }

    @Override
    public StoreSql storeSql() {
        return new MysqlStoreSql();
    }
}
