package dev.observer.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.PostgresInstaller;
import dev.observer.internal.postgres.install.PostgresSchema;
import dev.observer.internal.postgres.session.ContextRoute;
import dev.observer.internal.postgres.session.DdlFollower;
import dev.observer.internal.postgres.session.PostgresSession;
import dev.observer.internal.postgres.value.PostgresTimes;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.server.ServerCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Capture by triggers or by logical decoding, as the application's connections and migrations meet it. */
final class PostgresCapture extends ServerCapture<PostgresBackend> implements ContextRoute {

    private final String url;
    private final String prefix;
    private final DdlFollower ddl;
    private final PostgresInstaller installer;
    private final Runnable committed = this::committed;

    PostgresCapture(CaptureContext context, String url) {
        super(context, context.settings().postgres().isLogical() ? "logical decoding" : "triggers");
        this.url = url;
        this.prefix = context.settings().prefix();
        this.ddl = new DdlFollower(
                prefix,
                () -> backendIfInstalled() != null && context.settings().mayInstall(),
                () -> !context.selection().get().followed().isEmpty());
        this.installer = new PostgresInstaller(context.settings());
    }

    @Override
    protected boolean hasOwnTables(Connection connection) throws SQLException {
        return Queries.on(connection, prefix, installer::isInstalled);
    }

    @Override
    protected PostgresBackend install() throws SQLException {
        return DataSources.withConnection(context.target(), this::install);
    }

    @Override
    protected PostgresBackend install(Connection connection) throws SQLException {
        return Queries.on(connection, prefix, queries -> install(queries, Login.of(queries)));
    }

    private PostgresBackend install(Queries queries, Login application) throws SQLException {
        return installOnce(() -> new PostgresBackend(context, url, installer, queries, application, this::wake));
    }

    @Override
    protected Session newSession(Connection connection) throws SQLException {
        return new PostgresSession(
                connection,
                prefix,
                ddl,
                committed,
                () -> backendIfInstalled() == null ? Map.of() : context.values().get(),
                this);
    }

    /** The migrations' role is the one that will own the tables, so it is the one to install. */
    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        if (!new PostgresDialect().recognises(connection.getMetaData())) {
            return null;
        }
        Login application = PostgresBackend.loginOfPool(context);
        boolean same = Queries.on(connection, prefix, queries -> {
            boolean found = Login.of(queries).database().equals(application.database());
            if (found && !installer.isInstalled(queries)) {
                install(queries, application);
            } else if (found) {
                installer.upgradeIfAllowed(queries, application);
            }
            return found;
        });
        if (same) {
            backend();
        }
        return same ? open(connection) : null;
    }

    @Override
    public TimeReader connectionTimes() {
        return new PostgresTimes();
    }

    @Override
    public String messageTable(Connection connection, MessageTable table) {
        return new PostgresSchema(prefix).table(table);
    }

    @Override
    public void refreshSchema() throws SQLException {
        backend().checkSchema(true);
        wake();
    }

    @Override
    public boolean needsMessages() {
        PostgresBackend known = backendIfInstalled();
        return known != null && known.logical().isInUse();
    }

    @Override
    public void prepareForOwnTransactions() {
        PostgresBackend known = requireNonNull(backendIfInstalled());
        known.logical().markContexts(() -> known.checkSchema(false));
    }

    // A commit that is to be relayed is not in the log yet. The relay tells the readers when it is.
    private void committed() {
        PostgresBackend known = backendIfInstalled();
        if (known != null && !known.logical().isRelayed()) {
            known.wake();
        }
    }

    private void wake() {
        PostgresBackend known = backendIfInstalled();
        if (known != null) {
            known.wake();
        }
    }
}
