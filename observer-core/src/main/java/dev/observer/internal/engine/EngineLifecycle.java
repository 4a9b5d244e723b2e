package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Starts and stops one DataSource's capture, delivery and durable consumers. One with nothing to observe starts when it has. */
public final class EngineLifecycle {

    private static final Log LOG = LogFactory.getLog(EngineLifecycle.class);

    /** Listeners may write while the last events are delivered. Their writes are delivered too, but not for ever. */
    private static final int SHUTDOWN_ROUNDS = 5;

    private static final int MOST_TABLES_LOGGED = 10;

    private final Engine engine;
    private final Settings settings;
    private final Database database;
    private final Backlog backlog;
    private final Delivery delivery;
    private final Consumers consumers;
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable PeriodicTask pruning;
    private boolean started;
    private volatile boolean closed;
    private volatile boolean active;

    EngineLifecycle(
            Engine engine,
            Settings settings,
            Database database,
            Backlog backlog,
            Delivery delivery,
            Consumers consumers) {
        this.engine = engine;
        this.settings = settings;
        this.database = database;
        this.backlog = backlog;
        this.delivery = delivery;
        this.consumers = consumers;
    }

    /** What the database holds, unless nothing is observed in it. */
    public Optional<Inventory> inspect() {
        lock.lock();
        try {
            return Optional.ofNullable(inventory());
        } catch (SQLException failure) {
            throw engine.failed("start", failure);
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Inventory inventory() throws SQLException {
        if (engine.selection().isEmpty()) {
            return null;
        }
        Capture capture = database.capture();
        if (capture == null) {
            database.refuseDurableConsumers();
            return null;
        }
        return capture.inventory();
    }

    /** Checks the selection against the database, and begins to deliver. */
    public void start() {
        start(null);
    }

    /** As {@link #start()}, for a caller that has just had the answer of {@link #inspect()}. */
    public void start(@Nullable Inventory inspected) {
        lock.lock();
        try {
            started = true;
            if (!active) {
                activate(inspected != null ? inspected : inventory());
            }
        } catch (SQLException failure) {
            throw engine.failed("start", failure);
        } finally {
            lock.unlock();
        }
    }

    private void activate(@Nullable Inventory inventory) throws SQLException {
        if (inventory == null) {
            return;
        }
        Capture capture = requireNonNull(database.known());
        inventory.check(engine.selection(), engine.registrations().shared()).forEach(LOG::warn);
        inventory
                .checkNames(
                        settings.postgres().packedTables(),
                        engine.registrations().shared())
                .forEach(LOG::warn);
        engine.unheard()
                .find(inventory, engine.selection(), engine.registrations().shared());
        engine.migrations().reportUnseen(inventory, backlog);
        capture.start();
        Events events = engine.events();
        delivery.start(engine.workers(), events);
        active = true;
        engine.watchdog().start(engine.workers(), capture);
        LOG.info(summary(inventory, capture));
        if (!consumers.declared().isEmpty()) {
            consumers.start(capture.storage().orElseThrow(), events);
        }
        pruneIfDue();
    }

    private String summary(Inventory inventory, Capture capture) throws SQLException {
        List<String> tables = inventory.tables().keySet().stream()
                .filter(table -> engine.selection().observes(table, inventory.naming())
                        && !inventory.naming().system().holdsMessages(table))
                .map(TableName::toString)
                .sorted()
                .toList();
        int more = tables.size() - MOST_TABLES_LOGGED;
        return "Observing "
                + (more > 0 ? tables.subList(0, MOST_TABLES_LOGGED) + " and " + more + " more tables" : tables)
                + " of DataSource \"" + engine.name() + "\" by "
                + capture.status().means() + ", with the log "
                + (capture.storage().isPresent() ? "in the database" : "in memory") + ". Durable consumers: "
                + consumers.declared().stream().map(ConsumerSpec::name).sorted().toList() + ".";
    }

    /** Makes a change to the selection, which says whether other tables are wanted now. */
    void afterChange(BooleanSupplier change) {
        lock.lock();
        try {
            boolean changed = change.getAsBoolean();
            Capture capture = database.known();
            // Another party that wants the very same tables changes nothing.
            if (capture != null && !closed && changed) {
                capture.selectionChanged();
            }
            if (started && !active) {
                activate(inventory());
            }
            pruneIfDue();
        } catch (SQLException failure) {
            throw engine.failed("change what it observes", failure);
        } finally {
            lock.unlock();
        }
    }

    private void pruneIfDue() {
        if (active && pruning == null && engine.selection().wantsMessages()) {
            pruning = new PeriodicTask(
                    engine.workers(),
                    "messages",
                    settings.log().maintenanceInterval(),
                    Messaging.pruning(engine.messageTables(), settings));
        }
    }

    /** Gives up the durable consumers' leases. Live listeners go on. */
    public void stopConsumers(Duration timeout) {
        consumers.stop(Deadline.after(timeout));
    }

    /** Undoes {@link #stopConsumers}, and has the leases that are free when it returns. */
    public void startConsumers() {
        try {
            if (active && !consumers.declared().isEmpty()) {
                consumers.start(requireNonNull(database.known()).storage().orElseThrow(), engine.events());
            }
        } catch (SQLException failure) {
            throw engine.failed("start its durable consumers", failure);
        }
    }

    public boolean awaitLiveDelivery(Deadline deadline) {
        Capture capture = database.known();
        return capture == null || (capture.flush(deadline) && delivery.awaitAccepted(deadline));
    }

    boolean isActive() {
        return active;
    }

    /** Delivers what was committed, for at most the given time, and ends the threads. It may be started again. */
    public void stop(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        // Durable consumers go on from their cursors at the next start, so they only finish what they have in hand.
        consumers.stop(deadline);
        // Without the lock: a listener may subscribe or unsubscribe while it is waited for.
        long accepted = -1;
        for (int round = 0;
                round < SHUTDOWN_ROUNDS && active && !delivery.isDeliveryThread() && accepted != delivery.accepted();
                round++) {
            accepted = round == 0 ? -1 : delivery.accepted();
            awaitLiveDelivery(deadline);
        }
        lock.lock();
        try {
            started = false;
            engine.watchdog().stop();
            if (pruning != null) {
                pruning.stop();
                pruning = null;
            }
            Capture capture = database.known();
            if (active && capture != null) {
                capture.stop();
            }
            active = false;
        } finally {
            lock.unlock();
        }
        delivery.stop(Duration.ofNanos(Math.max(0, deadline.nanosLeft())));
    }

    public void close() {
        closed = true;
        engine.engineObserver().close();
        stop(Duration.ZERO);
        Capture capture = database.known();
        if (capture != null) {
            capture.close();
        }
        delivery.close();
    }
}
