package dev.observer.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.binding.TimeReader;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.History;
import dev.observer.internal.log.LogDriver;
import dev.observer.internal.log.LogHistory;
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
import dev.observer.internal.postgres.log.PostgresChangeLog;
import dev.observer.internal.postgres.log.PostgresConsumerClaims;
import dev.observer.internal.postgres.log.PostgresInboxStore;
import dev.observer.internal.postgres.log.PostgresLeaseSql;
import dev.observer.internal.postgres.log.PostgresSnapshots;
import dev.observer.internal.postgres.log.PostgresUpkeep;
import dev.observer.internal.postgres.log.Timeline;
import dev.observer.internal.postgres.logical.LogicalCapture;
import dev.observer.internal.postgres.session.ContextRoute;
import dev.observer.internal.postgres.session.DdlFollower;
import dev.observer.internal.postgres.session.PostgresSession;
import dev.observer.internal.postgres.value.PostgresTimes;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.server.Connections;
import dev.observer.internal.server.ServerLogDriver;
import dev.observer.internal.server.ServerStateAccess;
import dev.observer.internal.server.TableLeases;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Installs what one DataSource needs when it first has something to observe, and runs its reader. */
final class PostgresCapture implements Capture, RelayStatus.Source, ContextRoute {

    private static final Log LOG = LogFactory.getLog(PostgresCapture.class);

    private final CaptureContext context;
    private final String url;
    private final String prefix;
    private final PostgresInstaller installer;
    private final TriggerReconciler reconciler;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Login login;
    private volatile @Nullable Installed installed;
    /** Subscribers that come after the start must be refused at once if their tables cannot be observed. */
    private volatile boolean started;

    private record Installed(
            Connections<PostgresConnection> connections,
            LogDriver driver,
            LogReader reader,
            ServerStateAccess state,
            Storage storage,
            LogicalCapture logical) {}

    PostgresCapture(CaptureContext context, String url) {
        this.context = context;
        this.url = url;
        this.prefix = context.settings().prefix();
        this.installer = new PostgresInstaller(context.settings());
        this.reconciler = new TriggerReconciler(context, installer, this::naming);
    }

    @Override
    public TimeReader connectionTimes() {
        return new PostgresTimes();
    }

    @Override
    public Naming naming() {
        return requireNonNull(login).naming(prefix);
    }

    @Override
    public Session open(Connection connection) throws SQLException {
        // A connection that only reads may lead to a replica.
        if (installed == null && !context.selection().get().isEmpty() && !connection.isReadOnly()) {
            Queries.on(connection, prefix, queries -> install(queries, Login.of(queries)));
        }
        return new PostgresSession(
                connection,
                prefix,
                new DdlFollower(
                        prefix, () -> installed != null && context.settings().mayInstall()),
                this::committed,
                () -> installed == null ? Map.of() : context.values().get(),
                this);
    }

    @Override
    public Route routeOf(Connection connection) throws SQLException {
        Installed known = installed;
        return known == null
                ? Route.OBSERVED
                : PostgresRoutes.of(
                        connection,
                        prefix,
                        requireNonNull(login),
                        known.storage().log());
    }

    @Override
    public boolean needsMessages() {
        Installed known = installed;
        return known != null && known.logical().isInUse();
    }

    @Override
    public void prepareForOwnTransactions() {
        requireNonNull(installed).logical().markContexts(() -> checkSchema(false));
    }

    /** The migrations' role is the one that will own the tables, so it is the one to install. */
    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        if (!new PostgresDialect().recognises(connection.getMetaData())) {
            return null;
        }
        Login application = borrow(Login::of);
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
            installed();
        }
        return same ? open(connection) : null;
    }

    private Installed installed() throws SQLException {
        Installed known = installed;
        return known != null ? known : borrow(queries -> install(queries, Login.of(queries)));
    }

    private <T> T borrow(SqlFunction<Queries, T> work) throws SQLException {
        return DataSources.withConnection(context.target(), connection -> Queries.on(connection, prefix, work));
    }

    private Installed install(Queries queries, Login application) throws SQLException {
        lock.lock();
        try {
            Installed known = installed;
            if (known == null) {
                login = application;
                installer.install(queries, application, reconciler.claims());
                // Notices a restore, which must come before any repair.
                PostgresChangeLog.bounds(queries);
                Timeline.checkAtStart(queries);
                Connections<PostgresConnection> connections = PostgresConnection.forInstance(context, url, application);
                LogicalCapture logical = new LogicalCapture(
                        context, connections, new ReplicationConnector(context, url, application), this::wake);
                try {
                    known = beginCapture(queries, connections, logical);
                } finally {
                    if (known == null) {
                        logical.stop();
                        connections.disconnect();
                    }
                }
                installed = known;
                context.registered().accept(known.storage());
            }
            return known;
        } finally {
            lock.unlock();
        }
    }

    private Installed beginCapture(Queries queries, Connections<PostgresConnection> connections, LogicalCapture logical)
            throws SQLException {
        logical.prepare(queries);
        reconciler.claim(queries, true, false);
        try {
            logical.catchUp();
        } catch (SQLTransientException behind) {
            LOG.warn(behind.getMessage() + ". So new listeners will also hear changes from before this start.");
        }
        Installed known = assemble(connections, logical, PostgresChangeLog.bounds(queries));
        ServerStateAccess state = known.state();
        for (ConsumerSpec consumer : context.consumers().get()) {
            queries.inTransaction(
                    transaction -> state.register(transaction, consumer, new ConsumerTable(state).registrar(consumer)));
        }
        return known;
    }

    private Installed assemble(
            Connections<PostgresConnection> connections, LogicalCapture logical, ChangeLog.Bounds found) {
        PostgresChangeLog changes = new PostgresChangeLog(connections.reader(), this::naming, logical, found);
        Timeline timeline = new Timeline(changes.highWaterMark());
        LogDriver driver = new ServerLogDriver(
                connections,
                new HintListener(connections, changes::notifyOthers),
                new PostgresUpkeep(context.settings(), connections, reconciler, timeline, this::reinstallIfGone),
                context.settings().pollInterval());
        ServerStateAccess state = new ServerStateAccess(
                connections.state(),
                new PostgresSchema(prefix),
                new PostgresInboxStore(),
                new PostgresConsumerClaims(context, this::naming),
                found.end());
        Storage storage = new Storage(
                changes,
                new PostgresSnapshots(context.target(), prefix, connections.state(), changes, () -> checkSchema(false)),
                new TableLeases<>(connections, new PostgresLeaseSql(prefix, timeline), new ConsumerTable(state)),
                state);
        return new Installed(
                connections, driver, context.newReader(changes, driver, found.end()), state, storage, logical);
    }

    private void checkSchema(boolean thorough) throws SQLException {
        installed().reader().reportUncaptured(call(queries -> reconciler.check(queries, thorough)));
    }

    /** For the reader, which waits for the maintenance connection only if there is no log to read. */
    private void reinstallIfGone() throws SQLException {
        if (!installed().connections().reader().call(installer::isReady)) {
            call(this::reinstall);
        }
    }

    private boolean reinstall(Queries queries) throws SQLException {
        boolean gone = !installer.isReady(queries);
        if (gone) {
            installer.install(queries, requireNonNull(login), reconciler.claims());
            reconciler.claim(queries, true, false);
        }
        return gone;
    }

    @Override
    public void selectionChanged() throws SQLException {
        if (installed != null || !context.selection().get().isEmpty()) {
            call(queries -> {
                reconciler.claimAdded(queries, started);
                return true;
            });
        }
    }

    @Override
    public void refreshSchema() throws SQLException {
        checkSchema(true);
        wake();
    }

    @Override
    public Inventory inventory() throws SQLException {
        installed();
        // Migrations may have created a schema that comes earlier in the search path.
        Login before = requireNonNull(login);
        Login now = started || before.searchPath().equals("\"$user\", public") ? before : borrow(Login::of);
        login = now;
        return call(queries -> {
            reinstall(queries);
            reconciler.claim(queries, now.defaultSchema().equals(before.defaultSchema()), true);
            return PostgresInventory.read(queries, context.selection().get(), naming(), prefix);
        });
    }

    private <T> T call(SqlFunction<Queries, T> work) throws SQLException {
        return installed().connections().maintenance().call(work);
    }

    @Override
    public void start() throws SQLException {
        started = true;
        installed().logical().start();
        installed().reader().start(context.workers());
    }

    @Override
    public Optional<Storage> storage() throws SQLException {
        return installed != null || borrow(installer::isInstalled)
                ? Optional.of(installed().storage())
                : Optional.empty();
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
    public String messageTable(Connection connection, MessageTable table) {
        return SqlText.quote(prefix, table.name(prefix));
    }

    @Override
    public @Nullable String problem() {
        Installed known = installed;
        if (known != null && known.reader().isFailing()) {
            return "the log cannot be read";
        }
        String relay = known == null ? null : known.logical().problem();
        return relay != null ? relay : reconciler.problem();
    }

    @Override
    public String means() {
        return context.settings().postgres().isLogical() ? "logical decoding" : "triggers";
    }

    @Override
    public @Nullable RelayStatus relayStatus() {
        Installed known = installed;
        return known == null ? null : known.logical().status();
    }

    @Override
    public Map<TableName, String> keptTriggers() throws SQLException {
        return installed().logical().keptTriggers();
    }

    // A commit that is to be relayed is not in the log yet. The relay tells the readers when it is.
    private void committed() {
        Installed known = installed;
        if (known != null && !known.logical().isRelayed()) {
            known.driver().wake();
        }
    }

    private void wake() {
        Installed known = installed;
        if (known != null) {
            known.driver().wake();
        }
    }

    @Override
    public boolean flush(Deadline deadline) {
        Installed known = installed;
        // The first look also finds out whether there is a relay to wait for.
        return known == null
                || (known.reader().flush(deadline)
                        && (!known.logical().isInUse()
                                || (known.logical().awaitRelayed(deadline)
                                        && known.reader().flush(deadline))));
    }

    @Override
    public void stop() {
        Installed known = installed;
        if (known != null) {
            known.logical().stop();
            known.reader().stop();
        }
    }

    @Override
    public void close() {
        stop();
    }
}
