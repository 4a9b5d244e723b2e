package dev.observer.internal.postgres;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.postgres.driver.HintListener;
import dev.observer.internal.postgres.driver.Login;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.driver.ReplicationConnector;
import dev.observer.internal.postgres.install.PostgresInstaller;
import dev.observer.internal.postgres.install.PostgresInventory;
import dev.observer.internal.postgres.install.PostgresSchema;
import dev.observer.internal.postgres.install.TriggerReconciler;
import dev.observer.internal.postgres.log.BulkAdvice;
import dev.observer.internal.postgres.log.PostgresChangeLog;
import dev.observer.internal.postgres.log.PostgresConsumerClaims;
import dev.observer.internal.postgres.log.PostgresInboxStore;
import dev.observer.internal.postgres.log.PostgresLeaseSql;
import dev.observer.internal.postgres.log.PostgresSnapshots;
import dev.observer.internal.postgres.log.PostgresUpkeep;
import dev.observer.internal.postgres.log.Timeline;
import dev.observer.internal.postgres.logical.LogicalCapture;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.server.Connections;
import dev.observer.internal.server.ServerBackend;
import dev.observer.internal.server.ServerLogDriver;
import dev.observer.internal.server.ServerStateAccess;
import dev.observer.internal.server.TableLeases;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.DeclarationTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One instance's triggers, logical decoding and reader. */
final class PostgresBackend implements ServerBackend {

    private static final Log LOG = LogFactory.getLog(PostgresBackend.class);

    private final CaptureContext context;
    private final String prefix;
    private final PostgresInstaller installer;
    private final TriggerReconciler reconciler;
    private final Connections<PostgresConnection> connections;
    private final BulkAdvice advice;
    private final LogicalCapture logical;
    private final LogDriver driver;
    private final LogReader reader;
    private final Storage storage;
    private volatile Login login;
    /** Subscribers that come after the start must be refused at once if their tables cannot be observed. */
    private volatile boolean started;

    /**
     * @param queries installs, perhaps as another role than the application's
     * @param relayed is told when the relay has stored something, which may be before this returns
     */
    PostgresBackend(
            CaptureContext context,
            String url,
            PostgresInstaller installer,
            Queries queries,
            Login application,
            Runnable relayed)
            throws SQLException {
        Settings settings = context.settings();
        this.context = context;
        this.prefix = settings.prefix();
        this.installer = installer;
        this.login = application;
        this.advice = new BulkAdvice(settings);
        this.reconciler = new TriggerReconciler(context, installer, this::naming);
        installer.install(queries, application, reconciler.claims());
        // Notices a restore, which must come before any repair.
        PostgresChangeLog.bounds(queries);
        Timeline.checkAtStart(queries);
        this.connections = PostgresConnection.forInstance(context, url, application);
        this.logical =
                new LogicalCapture(context, connections, new ReplicationConnector(context, url, application), relayed);
        boolean done = false;
        try {
            ChangeLog.Bounds found = beginCapture(queries);
            PostgresChangeLog log = new PostgresChangeLog(connections.reader(), this::naming, logical, advice, found);
            Timeline timeline = new Timeline(log.highWaterMark());
            this.driver = new ServerLogDriver(
                    connections,
                    new HintListener(connections, log::notifyOthers),
                    new PostgresUpkeep(settings, connections, reconciler, timeline, this::reinstallIfGone),
                    settings.pollInterval());
            this.reader = context.newReader(log, driver, found.end());
            ServerStateAccess state = registerConsumers(queries, found.end());
            this.storage = new Storage(
                    log,
                    new PostgresSnapshots(context.target(), prefix, connections.state(), log, () -> checkSchema(false)),
                    new TableLeases<>(connections, new PostgresLeaseSql(prefix, timeline), new ConsumerTable(state)),
                    state);
            done = true;
        } finally {
            if (!done) {
                logical.stop();
                connections.disconnect();
            }
        }
    }

    private ChangeLog.Bounds beginCapture(Queries queries) throws SQLException {
        logical.prepare(queries);
        reconciler.claim(queries, true, false);
        try {
            logical.catchUp();
        } catch (SQLTransientException behind) {
            LOG.warn(behind.getMessage() + ". So new listeners will also hear changes from before this start.");
        }
        return PostgresChangeLog.bounds(queries);
    }

    private ServerStateAccess registerConsumers(Queries queries, LogPosition origin) throws SQLException {
        ServerStateAccess state = new ServerStateAccess(
                connections.state(),
                new PostgresSchema(prefix),
                new PostgresInboxStore(),
                new PostgresConsumerClaims(context, this::naming),
                origin);
        DeclarationTable consumers = new DeclarationTable(state);
        for (ConsumerSpec consumer : context.consumers().get()) {
            queries.inTransaction(transaction -> state.register(transaction, consumer, consumers.registrar(consumer)));
        }
        return state;
    }

    @Override
    public Naming naming() {
        return login.naming(prefix);
    }

    @Override
    public Storage storage() {
        return storage;
    }

    @Override
    public LogReader reader() {
        return reader;
    }

    LogicalCapture logical() {
        return logical;
    }

    void wake() {
        driver.wake();
    }

    @Override
    public Route routeOf(Connection connection) throws SQLException {
        return PostgresRoutes.of(connection, prefix, login, storage.log());
    }

    void checkSchema(boolean thorough) throws SQLException {
        reader.reportUncaptured(connections.maintenance().call(queries -> reconciler.check(queries, thorough)));
    }

    /** For the reader, which waits for the maintenance connection only if there is no log to read. */
    private void reinstallIfGone() throws SQLException {
        if (!connections.reader().call(installer::isReady)) {
            connections.maintenance().call(this::reinstall);
        }
    }

    private boolean reinstall(Queries queries) throws SQLException {
        boolean gone = !installer.isReady(queries);
        if (gone) {
            installer.install(queries, login, reconciler.claims());
            reconciler.claim(queries, true, false);
        }
        return gone;
    }

    @Override
    public void claim() throws SQLException {
        connections.maintenance().call(queries -> {
            reconciler.claimAdded(queries, started);
            return true;
        });
    }

    @Override
    public Inventory inventory() throws SQLException {
        // Migrations may have created a schema that comes earlier in the search path.
        Login before = login;
        Login now = started || before.searchPath().equals("\"$user\", public") ? before : loginOfPool(context);
        login = now;
        return connections.maintenance().call(queries -> {
            reinstall(queries);
            reconciler.claim(queries, now.defaultSchema().equals(before.defaultSchema()), true);
            advice.warnOfUnpacked(queries, context.selection().get(), naming());
            return PostgresInventory.read(queries, context.selection().get(), naming(), prefix);
        });
    }

    static Login loginOfPool(CaptureContext context) throws SQLException {
        return DataSources.withConnection(
                context.target(),
                connection -> Queries.on(connection, context.settings().prefix(), Login::of));
    }

    @Override
    public void start() throws SQLException {
        started = true;
        logical.start();
    }

    // The first look also finds out whether there is a relay to wait for.
    @Override
    public boolean flush(Deadline deadline) {
        return reader.flush(deadline)
                && (!logical.isInUse() || (logical.awaitRelayed(deadline) && reader.flush(deadline)));
    }

    @Override
    public void stop() {
        logical.stop();
    }

    @Override
    public @Nullable RelayStatus relayStatus() {
        return logical.status();
    }

    @Override
    public @Nullable String problem() {
        String relay = logical.problem();
        return relay != null ? relay : reconciler.problem();
    }
}
