package dev.observer.internal.postgres.logical;

import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.log.PackedTransaction;
import dev.observer.internal.postgres.log.PostgresChangeLog;
import dev.observer.internal.relay.Election;
import dev.observer.internal.relay.Term;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** Makes and drops the slot as switching needs. Whoever then opens it is the relay, since the server lets only one. */
final class SlotElection implements Election<WalPosition, PackedEntry> {

    /** How long the slot stays with a relay that has frozen. */
    private static final Duration HANDOVER = Duration.ofSeconds(5);

    /** Its text in hex must be within the server's limit when it is read. */
    static final long LARGEST_MESSAGE = Math.min(PostgresChangeLog.LARGEST_ENTRY, 250_000_000);

    private static final int FIRST_WITH_FAILOVER = 17;
    private static final int MAKING_MILLIS = 60_000;

    private final Settings settings;
    private final PostgresConnection dedicated;
    private final ModeSwitch steering;
    private final Prerequisites prerequisites;
    private final BooleanSupplier inUse;
    private final JustStored<List<PackedTransaction>> justStored;
    private final PackedStore.Listener listener;
    private final Silence silence;

    private volatile @Nullable Statement making;
    private @Nullable PgoutputDecoder lastDecoder;
    private long lastStart;
    private int setbacks;
    private boolean turnedDown;

    SlotElection(
            Settings settings,
            PostgresConnection dedicated,
            ModeSwitch steering,
            Prerequisites prerequisites,
            BooleanSupplier inUse,
            JustStored<List<PackedTransaction>> justStored,
            PackedStore.Listener listener) {
        this.justStored = justStored;
        this.settings = settings;
        this.dedicated = dedicated;
        this.steering = steering;
        this.prerequisites = prerequisites;
        this.inUse = inUse;
        this.listener = listener;
        this.silence = new Silence(dedicated);
    }

    @Override
    public @Nullable Term<WalPosition, PackedEntry> tryToLead() throws SQLException, InterruptedException {
        if (!inUse.getAsBoolean()) {
            dedicated.disconnect();
            return null;
        }
        SlotStatus now = dedicated.call(steering::steer);
        // An instance that is set to triggers steps in only to switch off.
        if (!settings.postgres().isLogical() && now.wanted()) {
            return null;
        }
        if (now.slotState() == SlotStatus.Slot.OUTDATED && !now.isRelayed()) {
            now = dropSlot(now);
        }
        if (now.isStarting() && now.slotState() == SlotStatus.Slot.NONE) {
            now = makeSlot(now);
        }
        if (now.isStarting() && now.slotState() == SlotStatus.Slot.FREE) {
            now = switchOn(now);
        }
        return now.isRelayed() && now.slotState() == SlotStatus.Slot.FREE ? open(now) : null;
    }

    // Only if it is still the slot that was found outdated: another instance may have made a new one by now.
    private SlotStatus dropSlot(SlotStatus now) throws SQLException {
        return run(connection ->
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '" + now.slot()
                        + "' AND NOT active AND coalesce(confirmed_flush_lsn - '0/0', 0) = " + now.confirmed());
    }

    /** It waits for every transaction on the server that has written. Triggers go on capturing meanwhile. */
    private SlotStatus makeSlot(SlotStatus now) throws SQLException {
        return run(connection -> "SELECT pg_create_logical_replication_slot('" + now.slot() + "', 'pgoutput'"
                + (connection.getMetaData().getDatabaseMajorVersion() >= FIRST_WITH_FAILOVER
                        ? ", failover => true)"
                        : ")"));
    }

    private SlotStatus run(SqlFunction<Connection, String> sql) throws SQLException {
        try (Connection connection = prerequisites.connect();
                Statement statement = connection.createStatement()) {
            connection.setNetworkTimeout(Runnable::run, 2 * MAKING_MILLIS);
            statement.execute("SET lock_timeout = 0; SET statement_timeout = " + MAKING_MILLIS);
            making = statement;
            statement.execute(sql.apply(connection));
        } catch (SQLException failure) {
            // Another instance was first, or the wait is to be taken up again.
            if (!Queries.isState(failure, "42710", "42704", "55006", "57014")) {
                throw failure;
            }
        } finally {
            making = null;
        }
        return dedicated.call(steering::steer);
    }

    /** Ends a wait for the slot, which the server would otherwise make even after this instance has gone. */
    void cancel() throws SQLException {
        Statement waiting = making;
        if (waiting != null) {
            waiting.cancel();
        }
    }

    /** A transaction whose commit lies before the slot's start may not be visible yet, and would then never be numbered. */
    private SlotStatus switchOn(SlotStatus now) throws SQLException, InterruptedException {
        String newest = dedicated.call(
                queries -> Queries.first(queries.write("SELECT pg_current_xact_id()::text", row -> row.getString(1))));
        SlotStatus latest = now;
        for (long pause = 1; latest.token() == now.token() && latest.isStarting(); pause = Math.min(250, pause * 2)) {
            if (dedicated.call(queries -> queries.one(
                    "SELECT pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", row -> row.getBoolean(1), newest))) {
                dedicated.call(queries ->
                        queries.write("SELECT @schema@.start_relay(?, ?)", row -> true, now.token(), now.confirmed()));
                return dedicated.call(steering::steer);
            }
            TimeUnit.MILLISECONDS.sleep(pause);
            latest = dedicated.call(steering::steer);
        }
        return latest;
    }

    private @Nullable Term<WalPosition, PackedEntry> open(SlotStatus now) throws SQLException {
        dedicated.call(queries -> {
            prerequisites.checkStandbys(queries);
            return true;
        });
        WalStream stream = openStream(now);
        if (stream == null) {
            return null;
        }
        Term<WalPosition, PackedEntry> term = null;
        try {
            List<long[]> led = dedicated.call(queries -> queries.write(
                    "SELECT * FROM @schema@.lead_relay(?)",
                    row -> new long[] {row.getLong(1), row.getLong(2)},
                    stream.sender()));
            if (!led.isEmpty() && led.get(0)[1] >= now.stored()) {
                long token = led.get(0)[0];
                lastDecoder = new PgoutputDecoder(
                        stream, settings.prefix(), dedicated, led.get(0)[1], () -> steering.slotFailed(token));
                term = new Term<>(lastDecoder, new PackedStore(dedicated, steering, token, justStored, listener));
            } else if (turnedDown) {
                throw new SQLException(
                        "The server does not show the replication slot as read by this instance's stream.");
            }
            // Once may be a slot that has just been lost.
            turnedDown = term == null;
            return term;
        } finally {
            if (term == null) {
                stream.close();
            }
        }
    }

    /** Null if another instance was first. */
    private @Nullable WalStream openStream(SlotStatus now) throws SQLException {
        // A transaction that breaks the stream time and again may simply need longer between two signs of life.
        boolean stuck = lastDecoder != null && lastDecoder.isWithinTransaction() && lastStart == now.stored();
        setbacks = stuck ? Math.min(setbacks + 1, 6) : 0;
        lastStart = now.stored();
        lastDecoder = null;
        Connection connection = prerequisites.connect();
        try {
            return new WalStream(
                    connection,
                    settings.prefix(),
                    now.slot(),
                    now.stored(),
                    HANDOVER.multipliedBy(1L << setbacks),
                    LARGEST_MESSAGE,
                    silence);
        } catch (SQLException | RuntimeException failure) {
            JdbcUtils.closeConnection(connection);
            if (failure instanceof SQLException refusal && Queries.isState(refusal, "55006")) {
                return null;
            }
            throw failure;
        }
    }
}
