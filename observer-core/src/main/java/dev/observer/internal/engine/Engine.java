package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseObserver;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Delivery;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.LiveCalls;
import dev.observer.internal.delivery.Statistics;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.durable.admin.ConsumerAdmin;
import dev.observer.internal.entry.Backlog;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.internal.log.LiveProgress;
import dev.observer.internal.log.SharedPages;
import dev.observer.internal.messaging.MessageTables;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Workers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Puts together the observer of one DataSource, and gives out its parts. */
public final class Engine {

    private final String name;

    private final SchemaClock clock = new SchemaClock();
    private final AtomicReference<Selection> selection;
    private final Database database;
    private final Workers workers;

    private final Delivery delivery;
    private final Consumers consumers;
    private final Registrations registrations;
    private final EngineLifecycle lifecycle;
    private final EngineObserver observer;
    private final Migrations migrations;
    private final UnheardTables unheard;
    private final ConsumerAdmin admin;
    private final Watchdog watchdog;

    private volatile @Nullable Supplier<DataSource> exposed;

    private final DataSource dataSource;

    public Engine(String name, DataSource target, Settings settings) {
        Backlog backlog = new Backlog(settings.delivery());
        ContextValues contextValues = new ContextValues();
        this.name = name;
        this.workers = new Workers(name);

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
        LiveProgress progress = new LiveProgress(delivery.delivered());
        SharedPages pages = new SharedPages(settings.delivery().bufferSize());
        this.consumers = new Consumers(workers, settings, this::selection, delivery.statistics(), progress, pages);
        BackgroundStart background = new BackgroundStart(name, workers);
        this.database = new Database(
                background,
                new CaptureContext(
                        name,
                        target,
                        settings,
                        this::selection,
                        backlog,
                        progress,
                        pages,
                        clock,
                        workers,
                        consumers::declared,
                        consumers::announceStart,
                        contextValues));
        this.unheard = new UnheardTables(database, clock);
        this.admin = new ConsumerAdmin(
                this::storage,
                this::events,
                consumers,
                this::selection,
                unheard::among,
                settings.log().retention());
        this.watchdog = new Watchdog(
                delivery.statistics().calls(), consumers, settings.consuming().stalledAfter());
        this.registrations = new Registrations(this, settings, selection, delivery, consumers, contextValues);
        this.lifecycle = new EngineLifecycle(this, settings, database, background, backlog, delivery, consumers);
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

    /** The DataSource as the application has it, to which its transactions are bound. */
    public DataSource exposed() {
        Supplier<DataSource> outermost = exposed;
        return outermost != null ? outermost.get() : dataSource;
    }

    public Registrations registrations() {
        return registrations;
    }

    public EngineLifecycle lifecycle() {
        return lifecycle;
    }

    public LiveCalls liveCalls() {
        return delivery;
    }

    Selection selection() {
        return requireNonNull(selection.get());
    }

    Migrations migrations() {
        return migrations;
    }

    EngineObserver engineObserver() {
        return observer;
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

    UnheardTables unheard() {
        return unheard;
    }

    Watchdog watchdog() {
        return watchdog;
    }

    public EngineStatus status() {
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

    public SchemaClock clock() {
        return clock;
    }

    /** Wraps a migration tool's own DataSource. Those of its connections that lead to this database are observed. */
    public DataSource observeMigrations(DataSource other) {
        return migrations.observe(other);
    }

    Events events() {
        return database.events(registrations.times(), registrations.traces());
    }

    public ConsumerAdmin durableConsumers() {
        return admin;
    }

    private Optional<Storage> storage() throws SQLException {
        lifecycle.requireStarted();
        Capture capture = database.capture();
        return capture == null ? Optional.empty() : capture.storage();
    }

    DataAccessException failed(String doing, SQLException cause) {
        return new DataAccessResourceFailureException(
                "The observer of DataSource \"" + name + "\" could not " + doing + ": " + cause.getMessage(), cause);
    }
}
