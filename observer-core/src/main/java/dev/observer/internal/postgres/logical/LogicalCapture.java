package dev.observer.internal.postgres.logical;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.driver.ReplicationConnector;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.log.PackedTransaction;
import dev.observer.internal.postgres.log.Relaying;
import dev.observer.internal.relay.Barriers;
import dev.observer.internal.relay.Heartbeats;
import dev.observer.internal.relay.Relay;
import dev.observer.internal.relay.RelayStatus;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.server.Connections;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.Threads;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * One instance's part in logical capture. An instance that is set to triggers has a part too, once it finds the database
 * in that mode: it waits for the relay as any reader must, and switches back when no instance wants the mode any more.
 */
public final class LogicalCapture implements Relaying {

    private static final Log LOG = LogFactory.getLog(LogicalCapture.class);
    private static final Duration GATHER = Duration.ofMillis(5);

    /** Making a slot waits for other transactions. After this, start-up goes on with triggers. */
    private static final Duration SWITCHING = Duration.ofSeconds(5);

    /** How long other instances get to notice the mode, and to send contexts its way, before tables move. */
    private static final Duration NOTICE = Duration.ofMillis(500);

    private static final Duration CATCHING_UP = Duration.ofSeconds(60);
    private static final Duration LEAVING = Duration.ofSeconds(2);
    private static final Duration TURN = Duration.ofMillis(10);
    private static final Duration PROBLEM_CHECK_INTERVAL = Duration.ofMillis(500);

    private final CaptureContext context;
    private final Settings settings;
    private final Connections<PostgresConnection> connections;
    private final ModeSwitch steering;
    private final Prerequisites prerequisites;
    private final SlotElection election;
    private final Relay<WalPosition, PackedEntry> relay;
    private final JustStored<List<PackedTransaction>> justStored = new JustStored<>();
    private final Heartbeats heartbeats;
    private final Barriers barriers = new Barriers();

    private volatile boolean inUse;
    private volatile boolean stopped = true;
    private volatile boolean contextsMarked;

    /** {@code relayed} is told when this instance has added to the log. */
    public LogicalCapture(
            CaptureContext context,
            Connections<PostgresConnection> connections,
            ReplicationConnector connector,
            Runnable relayed) {
        this.context = context;
        this.settings = context.settings();
        this.connections = connections;
        this.steering = new ModeSwitch(settings);
        this.prerequisites = new Prerequisites(connector, settings, steering);
        this.election = new SlotElection(
                settings, connections.relay(), steering, prerequisites, this::isInUse, justStored, any -> {
                    if (any) {
                        relayed.run();
                    }
                    barriers.stored();
                });
        this.heartbeats =
                new Heartbeats(this::sendHeartbeat, !context.consumers().get().isEmpty());
        this.relay = new Relay<>(
                "the replication slot of DataSource \"" + context.name() + "\"", election, heartbeats, GATHER);
    }

    private Barriers.Marker sendHeartbeat() throws SQLException {
        Barriers.Marker barrier = new Barrier(connections.relay());
        // Asking is what sends it.
        return !isInUse() || barrier.isRelayed() ? () -> true : barrier;
    }

    @Override
    public @Nullable Instant unrelayedSince() {
        return isInUse() ? heartbeats.unrelayedSince() : null;
    }

    /** Checks what the mode needs, and begins to switch to it if the database is in the other. */
    public void prepare(Queries queries) throws SQLException {
        boolean logical = settings.postgres().isLogical();
        if (logical) {
            prerequisites.checkAtStart(queries, settings.prefix());
        }
        SlotStatus now = steering.steer(queries);
        inUse = !now.isOff();
        if (!now.wanted() && now.isRelayed()) {
            prerequisites.checkStream(queries);
        }
        warnOfUnreadSlots(queries, now);
        if (logical && !now.isRelayed() && hasOtherInstances(queries)) {
            LockSupport.parkNanos(NOTICE.toNanos());
        }
        start();
        Deadline timeout = Deadline.after(SWITCHING);
        while (logical && !isRelayed() && relay.problem() == null && !timeout.hasPassed()) {
            LockSupport.parkNanos(TURN.toNanos());
        }
        if (logical && !isRelayed()) {
            LOG.warn(
                    "The replication slot is not ready, most likely because a transaction on the server is still open. Changes are"
                            + " captured by triggers until it is.");
        }
        if (!settings.mayInstall() && isRelayed()) {
            warnOfUnmovedTables(queries, logical);
        }
    }

    /** Those of other databases are this instance's concern only if it may have been moved from there. */
    private void warnOfUnreadSlots(Queries queries, SlotStatus now) throws SQLException {
        for (String slot : queries.query(
                """
                SELECT slot_name FROM pg_replication_slots
                WHERE NOT active AND plugin = 'pgoutput' AND slot_name ~ ('_' || datoid || '$')
                  AND slot_name <> ? AND (database = current_database() OR ?)""",
                row -> row.getString(1),
                now.isOff() ? "" : now.slot(),
                settings.postgres().isLogical())) {
            LOG.warn("Nobody reads replication slot \"" + slot
                    + "\", so it keeps WAL until the disk is full. If it is left over from logical"
                    + " capture, have a DBA run \"SELECT pg_drop_replication_slot('" + slot + "')\".");
        }
    }

    private void warnOfUnmovedTables(Queries queries, boolean logical) throws SQLException {
        if (queries.one(
                "SELECT EXISTS (SELECT FROM @schema@.watched WHERE (facts).kept IS NULL AND ((facts).streamed IS NULL) = ?)",
                row -> row.getBoolean(1),
                logical)) {
            LOG.warn("observer.postgres.install is \"validate\", so tables move "
                    + (logical ? "to the publication" : "back to their triggers") + " only when a DBA runs \"SELECT "
                    + SqlText.quote(settings.prefix())
                    + ".mend_all()\". Have that done once all instances have this setting.");
        }
    }

    private boolean hasOtherInstances(Queries queries) throws SQLException {
        return queries.one(
                "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = ?)",
                row -> row.getBoolean(1),
                settings.prefix());
    }

    public synchronized void start() {
        stopped = false;
        if (isInUse()) {
            relay.start(context.workers());
        }
    }

    /** It may be repeated, and it may be started again. */
    public void stop() {
        synchronized (this) {
            if (stopped) {
                return;
            }
            stopped = true;
        }
        relay.stop();
        if (isInUse()) {
            // On a thread of its own, since the database may be out of reach.
            Threads.join(Threads.start("observer-leaving-" + context.name(), this::leave), LEAVING);
        }
        connections.relay().disconnect();
    }

    private void leave() {
        try {
            election.cancel();
            if (settings.postgres().isLogical()) {
                connections.relay().call(steering::withdraw);
            }
        } catch (SQLException failure) {
            LOG.debug("Could not withdraw the claim on logical capture. It will lapse.", failure);
        } finally {
            connections.relay().disconnect();
        }
    }

    @Override
    public void found(boolean used) {
        if (used != inUse) {
            synchronized (this) {
                inUse = used;
                contextsMarked = false;
                if (!stopped) {
                    start();
                }
            }
        }
    }

    @Override
    public JustStored<List<PackedTransaction>> justStored() {
        return justStored;
    }

    /** Whether tables may be streamed, now or soon. */
    public boolean isInUse() {
        return inUse || settings.postgres().isLogical();
    }

    /** Whether commits reach the log through the relay, as last seen. */
    public boolean isRelayed() {
        SlotStatus last = steering.last();
        return isInUse() && last != null && last.isRelayed();
    }

    @Override
    public boolean catchUp() throws SQLException {
        if (!isInUse() || stopped) {
            return false;
        }
        if (!awaitBarrier(Deadline.after(CATCHING_UP), () -> relay.problem() != null)) {
            throw new SQLTransientException(
                    "The log is behind the database: "
                            + Objects.requireNonNullElse(
                                    relay.problem(), "the relay has not caught up with the replication slot"),
                    "08006");
        }
        return true;
    }

    /** Waits until all that is committed by now has its position. False if the time ran out. */
    public boolean awaitRelayed(Deadline deadline) {
        while (!deadline.hasPassed() && !Thread.currentThread().isInterrupted()) {
            try {
                return awaitBarrier(deadline, () -> false);
            } catch (SQLException failure) {
                LOG.debug("Could not ask how far the relay has got.", failure);
                LockSupport.parkNanos(Math.min(deadline.nanosLeft(), PROBLEM_CHECK_INTERVAL.toNanos()));
            }
        }
        return false;
    }

    private boolean awaitBarrier(Deadline deadline, BooleanSupplier hopeless) throws SQLException {
        Barriers.Marker barrier = new Barrier(connections.reader());
        while (!barriers.await(
                barrier,
                Deadline.after(Duration.ofNanos(Math.min(deadline.nanosLeft(), PROBLEM_CHECK_INTERVAL.toNanos()))))) {
            if (deadline.hasPassed()
                    || hopeless.getAsBoolean()
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
        }
        return true;
    }

    /**
     * Has the streamed tables given the trigger with which a context reaches statements that commit on their way. Only the
     * first call does anything. If it fails, the statement runs even so.
     */
    public void markContexts(SqlAction checkSchema) {
        if (!contextsMarked) {
            try {
                connections
                        .maintenance()
                        .call(queries -> queries.write(
                                "SET LOCAL lock_timeout = 500; SELECT @schema@.mark_contexts()", row -> true));
                checkSchema.run();
                contextsMarked = true;
            } catch (SQLException failure) {
                LOG.warn("A statement in autocommit mode may run without its ChangeContext: " + failure);
            }
        }
    }

    public @Nullable String problem() {
        if (!isInUse()) {
            return null;
        }
        SlotStatus last = steering.last();
        String failing = relay.problem();
        return failing == null && last != null && last.lost()
                ? "the replication slot was lost, and changes are missed until there is a new one or the tables have their triggers back"
                : failing;
    }

    /** Null while only triggers are in use. */
    public @Nullable RelayStatus status() {
        SlotStatus last = steering.last();
        return last == null || last.isOff() || !isInUse()
                ? null
                : new RelayStatus(
                        last.state(),
                        relay.isLeading(),
                        problem(),
                        new RelayStatus.Slot(last.slot(), last.held(), this::keptTriggers));
    }

    /** Why each table that is not streamed is not. */
    private Map<TableName, String> keptTriggers() throws SQLException {
        Map<TableName, String> kept = new HashMap<>();
        String otherwise = settings.mayInstall()
                ? "it has yet to be moved, which needs the slot and a moment with no transaction on the table"
                : "it is moved when a DBA runs \"SELECT " + SqlText.quote(settings.prefix()) + ".mend_all()\"";
        connections
                .state()
                .call(queries -> queries.query(
                        "SELECT (facts).schema_name, (facts).table_name, (facts).kept FROM @schema@.watched WHERE (facts).streamed IS NULL",
                        row -> Map.entry(
                                new TableName(row.getString(1), row.getString(2)),
                                Objects.toString(row.getString(3), otherwise))))
                .forEach(table -> kept.put(table.getKey(), table.getValue()));
        return kept;
    }
}
