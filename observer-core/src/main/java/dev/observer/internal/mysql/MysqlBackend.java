package dev.observer.internal.mysql;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.log.LogReader;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Checkpoint;
import dev.observer.internal.mysql.log.HeadWatcher;
import dev.observer.internal.mysql.log.Markers;
import dev.observer.internal.mysql.log.MysqlChangeLog;
import dev.observer.internal.mysql.log.MysqlConsumerClaims;
import dev.observer.internal.mysql.log.MysqlInboxStore;
import dev.observer.internal.mysql.log.MysqlLeaseSql;
import dev.observer.internal.mysql.log.MysqlSnapshots;
import dev.observer.internal.mysql.log.MysqlUpkeep;
import dev.observer.internal.mysql.log.OwnClaims;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.session.DdlBarrier;
import dev.observer.internal.mysql.session.MysqlContextSender;
import dev.observer.internal.mysql.session.MysqlSession;
import dev.observer.internal.mysql.stream.BinlogSource;
import dev.observer.internal.mysql.stream.MarkedEntry;
import dev.observer.internal.mysql.stream.MysqlElection;
import dev.observer.internal.mysql.value.MysqlTimes;
import dev.observer.internal.relay.Heartbeats;
import dev.observer.internal.relay.Relay;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.MessageTable;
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
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One instance's relay and reader. The relay stands for election from the start. */
final class MysqlBackend implements ServerBackend {

    private static final Log LOG = LogFactory.getLog(MysqlBackend.class);

    /** Each store costs the server a commit, and writes the batch to the binary log once more. */
    private static final Duration GATHER_FOR = Duration.ofMillis(5);

    private static final Duration REPORT_EVERY = Duration.ofSeconds(5);

    private final CaptureContext context;
    private final OwnTables tables;
    private final MysqlConnector connector;
    private final MysqlRoutes routes;
    private final MysqlTimes times;
    private final Connections<MysqlConnection> connections;
    private final Markers markers;
    private final BinlogSource source;
    private final OwnClaims claims;
    private final MysqlChangeLog log;
    private final MysqlUpkeep upkeep;
    private final ServerLogDriver driver;
    private final Relay<Checkpoint, MarkedEntry> relay;
    private final MysqlElection election;
    private final LogReader reader;
    private final Storage storage;
    private final DdlBarrier barrier;
    private volatile boolean stopped;

    /** Returns once the stored log has all that was committed before, so that listeners start from now. */
    MysqlBackend(
            CaptureContext context, OwnTables tables, MysqlConnector connector, MysqlRoutes routes, MysqlTimes times)
            throws SQLException {
        Settings settings = context.settings();
        this.context = context;
        this.tables = tables;
        this.connector = connector;
        this.routes = routes;
        this.times = times;
        this.connections = Connections.of(role -> new MysqlConnection(connector));
        this.markers = new Markers(tables, connections.maintenance());
        this.claims = new OwnClaims(tables, context.selection(), settings);
        Heartbeats heartbeats = new Heartbeats(
                new Markers(tables, connections.relay())::send,
                !context.consumers().get().isEmpty());
        this.log = new MysqlChangeLog(tables, connections.reader(), markers, heartbeats, () -> !stopped);
        this.source = new BinlogSource(tables, connector, markers, settings.mysql());
        this.election = new MysqlElection(tables, connections, source, claims, log.justStored(), this::stored);
        this.relay = new Relay<>("the binary log", election, heartbeats, GATHER_FOR);
        HeadWatcher watcher =
                new HeadWatcher(tables, new MysqlConnection(connector), log, relay::isLeading, settings.pollInterval());
        this.upkeep = new MysqlUpkeep(
                tables,
                settings,
                connections,
                claims,
                () -> context.selection().get().gapTables(log.tablesSince(LogPosition.END), tables.naming()),
                this::requireLogged);
        this.driver = new ServerLogDriver(connections, watcher, upkeep, settings.pollInterval());
        boolean done = false;
        try {
            connections.maintenance().call(connection -> {
                source.verify(connection);
                return election.install(connection) || claims.renew(connection);
            });
            boolean derivesCascades =
                    !connections.maintenance().call(Server::of).logsCascades();
            this.barrier = new DdlBarrier(markers, () -> derivesCascades && !stopped);
            relay.start(context.workers());
            catchUp();
            LogPosition origin = log.bounds(0).end();
            ServerStateAccess state = new ServerStateAccess(
                    connections.state(),
                    tables,
                    new MysqlInboxStore(tables.table(MessageTable.INBOX), connections.lookups()),
                    new MysqlConsumerClaims(tables, context.selection()),
                    origin);
            for (ConsumerSpec consumer : context.consumers().get()) {
                new DeclarationTable(state).introduce(consumer);
            }
            this.reader = context.newReader(log, driver, origin);
            this.storage = new Storage(
                    log,
                    new MysqlSnapshots(tables, connector, connections.maintenance(), markers, log),
                    new TableLeases<>(connections, new MysqlLeaseSql(tables), new ConsumerTable(state)),
                    state);
            done = true;
        } finally {
            if (!done) {
                relay.stop();
                connections.disconnect();
            }
        }
    }

    private void requireLogged() throws SQLException {
        connections.maintenance().call(connection -> {
            source.requireLogged(connection, context.selection().get());
            return true;
        });
    }

    private void stored() {
        driver.wake();
        markers.stored();
    }

    /** There is no limit to the wait while the relay works, since the backlog may be that of days. */
    private void catchUp() throws SQLException {
        long marker = markers.commit();
        while (!markers.await(marker, Deadline.after(REPORT_EVERY))) {
            if (relay.problem() != null || Thread.currentThread().isInterrupted()) {
                throw new SQLException("The binary log cannot be relayed. The warning before this says why");
            }
            LOG.info("Waiting until the binary log has been relayed to its present end.");
        }
    }

    @Override
    public Naming naming() {
        return tables.naming();
    }

    @Override
    public LogReader reader() {
        return reader;
    }

    @Override
    public Route routeOf(Connection connection) throws SQLException {
        return routes.of(connection, log);
    }

    MysqlTimes times() {
        return times;
    }

    @Override
    public Storage storage() {
        return storage;
    }

    Session open(Connection connection) {
        return new MysqlSession(
                new MysqlContextSender(connection, connector.driver(), tables, context.values()),
                upkeep.nonTransactional(),
                barrier);
    }

    @Override
    public void claim() throws SQLException {
        connections.maintenance().call(claims::renew);
    }

    /** The relay must have seen the migrations, to know which exclusions have matched. */
    @Override
    public Inventory inventory() throws SQLException {
        relay.start(context.workers());
        claim();
        upkeep.lookAtServer();
        requireLogged();
        catchUp();
        election.prepareToTakeOver();
        return connections
                .maintenance()
                .call(connection -> MysqlInventory.read(
                        connection, tables, context.selection().get()));
    }

    @Override
    public RelayStatus relayStatus() {
        return new RelayStatus("on", relay.isLeading(), relay.problem(), null);
    }

    @Override
    public @Nullable String problem() {
        String relaying = relay.problem();
        return relaying != null ? relaying : upkeep.problem();
    }

    @Override
    public void start() {
        stopped = false;
        relay.start(context.workers());
    }

    /** A failure may pass, as when the server restarts, so it tries until the deadline. */
    @Override
    public boolean flush(Deadline deadline) {
        while (true) {
            try {
                return markers.await(markers.commit(), deadline) && reader.flush(deadline);
            } catch (SQLException failure) {
                LOG.debug("Could not wait for the relay.", failure);
                if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                    return false;
                }
                LockSupport.parkNanos(Math.min(100_000_000, deadline.nanosLeft()));
            }
        }
    }

    @Override
    public void stop() {
        stopped = true;
        relay.stop();
    }
}
