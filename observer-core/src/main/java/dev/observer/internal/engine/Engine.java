package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.ChangeContextProvider;
import dev.observer.DatabaseObserver;
import dev.observer.Subscription;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.delivery.Traces;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.admin.ConsumerAdmin;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.messaging.MessageTables;
import dev.observer.internal.messaging.Messaging;
import dev.observer.internal.messaging.Tracing;
import dev.observer.internal.replica.ReplicaSink;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import dev.observer.internal.support.Workers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** The observer of one DataSource. */
public final class Engine {

    private static final Log LOG = LogFactory.getLog(Engine.class);

    /** Listeners may write while the last events are delivered. Their writes are delivered too, but not for ever. */
    private static final int SHUTDOWN_ROUNDS = 5;

    private static final int MOST_TABLES_LOGGED = 10;

    private final String name;
    private final Settings settings;
    private final SchemaClock clock = new SchemaClock();
    private final AtomicReference<Selection> selection;
    private final Database database;
    private final Workers workers;
    private final Backlog backlog;
    private final Delivery delivery;
    private final Consumers consumers;
    private final ContextValues contextValues = new ContextValues();
    private final EngineObserver observer;
    private final Migrations migrations;
    private final UnheardTables unheard;
    private final ConsumerAdmin admin;
    private final Watchdog watchdog;
    private volatile Traces traces = Traces.NONE;
    private volatile @Nullable Supplier<DataSource> exposed;
    private volatile Set<TablePattern> shared = Set.of();
    private @Nullable PeriodicTask pruning;

    private final DataSource dataSource;
    private final ReentrantLock lifecycle = new ReentrantLock();
    private boolean started;
    private volatile boolean closed;
    private volatile boolean active;

    public Engine(String name, DataSource target, Settings settings) {
        this.backlog = new Backlog(settings.delivery());
        this.name = name;
        this.workers = new Workers(name);
        this.settings = settings;
        this.selection = new AtomicReference<>(settings.selection()
                .excluding(TablePattern.parse("Flyway", "*.flyway_schema_history"))
                .excluding(TablePattern.parse("Liquibase", "*.databasechangelog"))
                .excluding(TablePattern.parse("Liquibase", "*.databasechangeloglock"))
                .excluding(TablePattern.parse("Observer", "*." + settings.prefix() + "_replica"))
                .excluding(TablePattern.parse("Observer", "*." + settings.prefix() + "_replica_table")));
        this.delivery = new Delivery(
                backlog,
                settings.delivery().maxBatchSize(),
                settings.consuming().stalledAfter());
        this.consumers = new Consumers(workers, settings, this::selection, delivery.statistics());
        this.database = new Database(new CaptureContext(
                name,
                target,
                settings,
                this::selection,
                backlog,
                clock,
                workers,
                consumers::declared,
                consumers::announceStart,
                contextValues));
        this.unheard = new UnheardTables(database, clock);
        this.admin = new ConsumerAdmin(
                this::storage,
                database::events,
                consumers,
                this::selection,
                unheard::among,
                settings.log().retention());
        this.watchdog = new Watchdog(
                delivery.statistics().calls(), consumers, settings.consuming().stalledAfter());
        this.migrations = new Migrations(this, database);
        this.observer = new EngineObserver(this, database, delivery, consumers, settings);
        this.dataSource = database.isRuledOut() ? target : DataSourceProxy.wrap(target, database::opener, clock);
    }

    /** The SQL and the values of the database that one of this DataSource's connections leads to. */
    public TableDialect tables(Connection connection) throws SQLException {
        return database.tables(connection);
    }

    public String name() {
        return name;
    }

    /** The DataSource that the application must use. */
    public DataSource dataSource() {
        return dataSource;
    }

    /** Names what the application really uses, where something else has wrapped {@link #dataSource()} in turn. */
    public void exposeAs(Supplier<DataSource> outermost) {
        exposed = outermost;
    }

    DataSource exposed() {
        Supplier<DataSource> outermost = exposed;
        return outermost != null ? outermost.get() : dataSource;
    }

    public DatabaseObserver observer() {
        return observer;
    }

    public MessageTables messageTables() {
        return new EngineMessageTables(this, database);
    }

    public Statistics statistics() {
        return delivery.statistics();
    }

    /** The providers serve every writer, until the subscription is closed. */
    public Subscription useContextOf(List<ChangeContextProvider> providers) {
        contextValues.use(providers);
        return () -> providers.forEach(contextValues::remove);
    }

    /** Has row changes carry their writer's trace, if the settings ask for that. It must come before {@link #start()}. */
    public void traceWith(Supplier<Tracing> available) {
        if (!settings.tracing()) {
            return;
        }
        Tracing tracing = available.get();
        if (tracing.equals(Tracing.NONE)) {
            LOG.warn(
                    "observer.tracing.enabled is true, but the application has no Tracer and Propagator, so changes carry no trace. Add Micrometer Tracing.");
            return;
        }
        ChangeTraces carried = new ChangeTraces(tracing);
        contextValues.add(carried);
        traces = carried;
    }

    UnheardTables unheard() {
        return unheard;
    }

    Watchdog watchdog() {
        return watchdog;
    }

    public EngineStatus report() {
        return new EngineStatus(this, database, delivery, consumers);
    }

    /** Connects if it must. {@code user} is for the error. */
    public Capture requireCapture(String user) {
        try {
            Capture capture = database.capture();
            if (capture == null) {
                throw new InvalidDataAccessApiUsageException(user + " needs events, and DataSource \"" + name
                        + "\" publishes none. " + database.whyNoCapture());
            }
            return capture;
        } catch (SQLException failure) {
            throw failed("connect", failure);
        }
    }

    Workers workers() {
        return workers;
    }

    boolean isActive() {
        return active;
    }

    Selection selection() {
        return requireNonNull(selection.get());
    }

    public boolean wantsNothing() {
        return selection().wanted().stream().allMatch(TableFilter::wantsMessages);
    }

    public SchemaClock clock() {
        return clock;
    }

    /** Wraps a migration tool's own DataSource. Those of its connections that lead to this database are observed. */
    public DataSource observeMigrations(DataSource other) {
        return migrations.observe(other);
    }

    /** Observes the filter's tables for good. Before {@link #start()} this makes no connection. */
    public void observe(TableFilter filter) {
        select(current -> current.wanted().contains(filter) ? current : current.with(filter));
    }

    /** Observes the consumer's tables. Its sink must be attached before {@link #start()}. */
    public void declare(ConsumerSpec consumer) {
        if (consumers.declare(consumer)) {
            select(current -> consumer.tables().stream().reduce(current, Selection::with, (first, second) -> second));
        }
    }

    public void attach(String consumer, Function<Events, Sink> sink) {
        consumers.attach(consumer, sink);
    }

    public void replicate(ReplicaSpec replica) {
        Dialects.requireTarget(replica);
        declare(replica.consumer());
        attach(
                replica.consumer().name(),
                events -> new ReplicaSink(replica, settings, events, Dialects::replicas, Dialects::replicaSource));
    }

    Events events() {
        return database.events().with(traces);
    }

    public ConsumerAdmin durableConsumers() {
        return admin;
    }

    private Optional<Storage> storage() throws SQLException {
        Capture capture = database.capture();
        return capture == null ? Optional.empty() : capture.storage();
    }

    /** Names that other DataSources are asked for too, so that it is no mistake if this one lacks their tables. */
    public void share(Set<TablePattern> names) {
        shared = names;
    }

    /** Gives up the durable consumers' leases. Live listeners go on. */
    public void stopConsumers(Duration timeout) {
        consumers.stop(Deadline.after(timeout));
    }

    /** Undoes {@link #stopConsumers}, and has the leases that are free when it returns. */
    public void startConsumers() {
        try {
            if (active && !consumers.declared().isEmpty()) {
                consumers.start(requireNonNull(database.known()).storage().orElseThrow(), events());
            }
        } catch (SQLException failure) {
            throw failed("start its durable consumers", failure);
        }
    }

    public void neverObserve(TablePattern pattern) {
        select(current -> current.excluding(pattern));
    }

    /** Registers a listener for every event, also for those that have waited since before {@link #start()}. */
    public void listen(TableFilter filter, Listener listener) {
        delivery.listen(filter, listener);
    }

    /** Observes the filter's tables and tells the listener, from now until the subscription is closed. */
    public Subscription subscribe(TableFilter filter, Listener listener) {
        return observer.subscribeFromNow(filter, listener);
    }

    void select(UnaryOperator<Selection> change) {
        lifecycle.lock();
        try {
            Selection before = selection.getAndUpdate(change);
            Capture capture = database.known();
            // Another party that wants the very same tables changes nothing.
            if (capture != null
                    && !closed
                    && !before.distinct().equals(selection().distinct())) {
                capture.selectionChanged();
            }
            if (started && !active) {
                activate(inventory());
            }
            pruneIfDue();
        } catch (SQLException failure) {
            throw failed("change what it observes", failure);
        } finally {
            lifecycle.unlock();
        }
    }

    private void pruneIfDue() {
        if (active && pruning == null && selection().wantsMessages()) {
            pruning = new PeriodicTask(
                    workers,
                    "messages",
                    settings.log().maintenanceInterval(),
                    Messaging.pruning(messageTables(), settings));
        }
    }

    public boolean awaitLiveDelivery(Deadline deadline) {
        Capture capture = database.known();
        return capture == null || (capture.flush(deadline) && delivery.awaitAccepted(deadline));
    }

    /** What the database holds, unless nothing is observed in it. */
    public Optional<Inventory> inspect() {
        lifecycle.lock();
        try {
            return Optional.ofNullable(inventory());
        } catch (SQLException failure) {
            throw failed("start", failure);
        } finally {
            lifecycle.unlock();
        }
    }

    private @Nullable Inventory inventory() throws SQLException {
        if (selection().isEmpty()) {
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
        lifecycle.lock();
        try {
            started = true;
            if (!active) {
                activate(inspected != null ? inspected : inventory());
            }
        } catch (SQLException failure) {
            throw failed("start", failure);
        } finally {
            lifecycle.unlock();
        }
    }

    private void activate(@Nullable Inventory inventory) throws SQLException {
        if (inventory == null) {
            return;
        }
        Capture capture = requireNonNull(database.known());
        inventory.check(selection(), shared).forEach(LOG::warn);
        unheard.find(inventory, selection(), shared);
        migrations.reportUnseen(inventory, backlog);
        capture.start();
        Events events = events();
        delivery.start(workers, events);
        active = true;
        watchdog.start(workers, capture);
        LOG.info(summary(inventory, capture));
        if (!consumers.declared().isEmpty()) {
            consumers.start(capture.storage().orElseThrow(), events);
        }
        pruneIfDue();
    }

    private String summary(Inventory inventory, Capture capture) throws SQLException {
        List<String> tables = inventory.tables().keySet().stream()
                .filter(table -> selection().observes(table, inventory.naming())
                        && !inventory.naming().system().holdsMessages(table))
                .map(TableName::toString)
                .sorted()
                .toList();
        int more = tables.size() - MOST_TABLES_LOGGED;
        return "Observing "
                + (more > 0 ? tables.subList(0, MOST_TABLES_LOGGED) + " and " + more + " more tables" : tables)
                + " of DataSource \"" + name + "\" by " + capture.means() + ", with the log "
                + (capture.storage().isPresent() ? "in the database" : "in memory") + ". Durable consumers: "
                + consumers.declared().stream().map(ConsumerSpec::name).sorted().toList() + ".";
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
        lifecycle.lock();
        try {
            started = false;
            watchdog.stop();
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
            lifecycle.unlock();
        }
        delivery.stop(Duration.ofNanos(Math.max(0, deadline.nanosLeft())));
    }

    public void close() {
        closed = true;
        observer.close();
        stop(Duration.ZERO);
        Capture capture = database.known();
        if (capture != null) {
            capture.close();
        }
        delivery.close();
    }

    DataAccessException failed(String doing, SQLException cause) {
        return new DataAccessResourceFailureException(
                "The observer of DataSource \"" + name + "\" could not " + doing + ": " + cause.getMessage(), cause);
    }
}
