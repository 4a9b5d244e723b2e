package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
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
import org.springframework.dao.DataAccessResourceFailureException;

/** Starts and stops one DataSource's capture, delivery and durable consumers. One with nothing to observe starts when it has. */
public final class EngineLifecycle {

    private static final Log LOG = LogFactory.getLog(EngineLifecycle.class);

    /** Listeners may write while the last events are delivered. Their writes are delivered too, but not for ever. */
    private static final int SHUTDOWN_ROUNDS = 5;

    private static final int MOST_TABLES_LOGGED = 10;

    /** A caller may hold the connection that the start needs, so it waits only briefly. */
    private static final Duration LONGEST_WAIT_FOR_START = Duration.ofSeconds(2);

    private final Engine engine;
    private final Settings settings;
    private final Database database;
    private final BackgroundStart background;
    private final Backlog backlog;
    private final Delivery delivery;
    private final Consumers consumers;
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable PeriodicTask pruning;
    private boolean started;
    private boolean consumersDue;
    private volatile boolean mayWait;
    private volatile boolean wasActive;
    private volatile boolean closed;
    private volatile boolean active;

    EngineLifecycle(
            Engine engine,
            Settings settings,
            Database database,
            BackgroundStart background,
            Backlog backlog,
            Delivery delivery,
            Consumers consumers) {
        this.engine = engine;
        this.settings = settings;
        this.database = database;
        this.background = background;
        this.backlog = backlog;
        this.delivery = delivery;
        this.consumers = consumers;
    }

    /** From now on a start that finds the database down goes on in the background. */
    public void allowBackgroundStart() {
        mayWait = true;
    }

    /** Runs a step of the start. False if the database is down, and {@code wholeStart} is now repeated in the background. */
    public boolean attempt(Runnable step, Runnable wholeStart) {
        try {
            step.run();
            return true;
        } catch (RuntimeException failure) {
            if (!waitsAfter(failure, wholeStart)) {
                throw failure;
            }
            return false;
        }
    }

    private boolean waitsAfter(RuntimeException failure, Runnable wholeStart) {
        if (!mayWait || background.isWaiting() || background.isCancelledThread() || !isOutage(failure)) {
            return false;
        }
        if (!wasActive) {
            // The application runs meanwhile, and other clients may reach the database before we do.
            engine.migrations().noteUnseen("the application ran before the observer could start");
        }
        background.begin(failure, () -> startUnlessClosed(wholeStart), this::isOutage);
        return true;
    }

    private void startUnlessClosed(Runnable wholeStart) {
        try {
            wholeStart.run();
        } finally {
            if (closed) {
                // The database has answered too late, and what that has set going must end.
                close();
            }
        }
    }

    public boolean isOutage(RuntimeException failure) {
        return database.isOutage(failure);
    }

    /** Whether the start is going on in the background. */
    public boolean isWaiting() {
        return background.isWaiting();
    }

    @Nullable
    String whyWaiting() {
        return background.problem();
    }

    /** Runs the step now, or else as the last part of the start in the background. */
    public void whenStarted(Runnable step) {
        background.whenDone(step);
    }

    boolean awaitStart(Deadline deadline) {
        return background.await(deadline);
    }

    /** For a call that would give a wrong answer while the start is going on in the background. */
    void requireStarted() {
        if (!active && database.hasAnswered() && !background.isRefused()) {
            background.await(Deadline.after(LONGEST_WAIT_FOR_START));
        }
        String problem = background.problem();
        if (problem != null && !active) {
            throw new DataAccessResourceFailureException("The observer of DataSource \"" + engine.name()
                    + "\" has not started yet. Try again when its health is UP. It is down for this reason: "
                    + problem);
        }
    }

    /** What the database holds, unless nothing is observed in it. */
    public Optional<Inventory> inspect() {
        // In the background it may wait long for a connection, even for one whose holder wants the lock.
        boolean locks = !background.isWaiting() && !background.isCancelledThread();
        if (locks) {
            lock.lock();
        }
        try {
            return Optional.ofNullable(inventory());
        } catch (SQLException failure) {
            throw engine.failed("start", failure);
        } finally {
            if (locks) {
                lock.unlock();
            }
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
        return background.isCancelledThread() ? null : capture.inventory();
    }

    /** Checks the selection against the database, and begins to deliver. */
    public void start() {
        start(null);
    }

    /** As {@link #start()}, for a caller that has just had the answer of {@link #inspect()}. */
    public void start(@Nullable Inventory inspected) {
        lock.lock();
        try {
            if (background.isCancelledThread()) {
                return;
            }
            started = true;
            if (!active) {
                activate(inspected != null ? inspected : inventory());
            } else if (consumersDue) {
                finishActivation();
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
        delivery.invalidators().forEach(invalidator -> invalidator.check(inventory, engine.selection()));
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
        delivery.start(engine.workers(), engine.events());
        active = true;
        wasActive = true;
        consumersDue = true;
        engine.watchdog().start(engine.workers(), capture);
        LOG.info(summary(inventory, capture));
        finishActivation();
    }

    private void finishActivation() {
        startConsumers();
        consumersDue = false;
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
            if (started && !active && !background.isWaiting()) {
                attempt(this::start, () -> start(inspect().orElse(null)));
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
            // So that another attempt finds no lease half taken.
            consumers.stop(Deadline.after(Duration.ZERO));
            throw engine.failed("start its durable consumers", failure);
        }
    }

    public boolean awaitLiveDelivery(Deadline deadline) {
        if (!active && background.isWaiting()) {
            return false;
        }
        Capture capture = database.known();
        return capture == null || (capture.flush(deadline) && delivery.awaitAccepted(deadline));
    }

    boolean isActive() {
        return active;
    }

    /** Delivers what was committed, for at most the given time, and ends the threads. It may be started again. */
    public void stop(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        background.cancel();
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
