package dev.observer.internal.sqlite;

import dev.observer.internal.config.OtherWriters;
import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.CaptureStatus;
import dev.observer.internal.dialect.Route;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.log.History;
import dev.observer.internal.log.LogHistory;
import dev.observer.internal.log.MemoryHistory;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.DatabaseFile;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.PublishedSchemas;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.change.WriteMonitor;
import dev.observer.internal.sqlite.driver.DataVersion;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import dev.observer.internal.sqlite.durable.LogOrBacklog;
import dev.observer.internal.sqlite.durable.LogWriter;
import dev.observer.internal.sqlite.durable.PreCommitWriter;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.session.CommitPath;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.sqlite.session.SqliteSession;
import dev.observer.internal.sqlite.store.DurableMode;
import dev.observer.internal.sqlite.store.UnloggedSnapshots;
import dev.observer.internal.sqlite.trigger.LayoutIds;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.PeriodicTask;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** Puts together what captures one DataSource, and watches for other clients' DDL. */
final class SqliteCapture implements Capture {
    private static final Log LOG = LogFactory.getLog(SqliteCapture.class);

    private final CaptureContext context;
    private final Names names;
    private final PublishedSchemas schemas = new PublishedSchemas();
    private final StoredLog storedLog;
    private final CaptureRules captureRules;
    private final MemoryHistory recent;
    private final CommitSequencer sequencer;
    private final Sessions sessions;
    private final DatabaseFile main;
    private final DurableMode durable;
    private final WriteMonitor monitor;
    private final String path;
    private volatile @Nullable PeriodicTask schemaCheck;
    private volatile boolean stopped;

    SqliteCapture(CaptureContext context, Connection first) throws SQLException {
        this.context = context;
        Settings settings = context.settings();
        int maxBatchSize = settings.delivery().maxBatchSize();
        long epoch = new SecureRandom().nextLong();
        this.names = new Names(settings.prefix());
        this.storedLog = new StoredLog(settings.sqliteDurability(), context.selection(), names, schemas::tables);
        this.captureRules = new CaptureRules(names.naming(), storedLog.claims()::selection);
        this.recent = new MemoryHistory(epoch, settings.delivery().bufferSize() / 8, names.naming());
        this.sequencer = new CommitSequencer(
                epoch,
                maxBatchSize,
                captureRules,
                schemas,
                context.clock(),
                new LogOrBacklog(storedLog, recent, context.backlog()));
        LogWriter writer = new LogWriter(storedLog, names, captureRules, maxBatchSize, settings.otherWriters());
        RawConnection sql = new RawConnection(first.unwrap(SQLiteConnection.class));
        Attachment attachment = mainOf(sql);
        boolean reports = settings.otherWriters() != OtherWriters.IGNORE && sql.sharesFile(attachment.path());
        this.monitor = new WriteMonitor(new DataVersion(sql), () -> reports && !storedLog.isOn(), sequencer, schemas);
        LayoutIds layouts = new LayoutIds();
        CommitPath.Factory paths = (connection, databases, installer, log, reader) ->
                new PreCommitWriter(storedLog, writer, sequencer, connection, databases, installer, log, reader);
        this.sessions = new Sessions(
                context.target(),
                connection -> new SqliteSession(
                        connection,
                        names,
                        schemas,
                        layouts,
                        captureRules,
                        sequencer,
                        paths,
                        storedLog::activityOf,
                        monitor,
                        context.values(),
                        settings));
        this.main = attachment.file();
        this.path = attachment.path();
        this.durable = new DurableMode(context, storedLog, writer, captureRules, sessions, sql, attachment);
    }

    @Override
    public Naming naming() {
        return names.naming();
    }

    @Override
    public Session open(Connection connection) throws SQLException {
        SqliteSession session = sessions.of(connection);
        if (!session.borrowed().path().equals(path)) {
            // A router has led it to another file, where nothing is installed.
            return sql -> Plan.unchanged(sql, new Splitter(SqliteSyntax.SYNTAX).split(sql));
        }
        session.borrowed().borrowed(!(connection instanceof SQLiteConnection));
        return session;
    }

    @Override
    public Route routeOf(Connection connection) throws SQLException {
        if (!connection.isWrapperFor(SQLiteConnection.class)) {
            return Route.OTHER_DATABASE;
        }
        return sessions.of(connection).borrowed().path().equals(path) ? Route.OBSERVED : Route.OTHER_FILE;
    }

    @Override
    public @Nullable Session openForMigration(Connection connection) throws SQLException {
        boolean same = connection.isWrapperFor(SQLiteConnection.class)
                && mainOf(new RawConnection(connection.unwrap(SQLiteConnection.class)))
                        .file()
                        .equals(main);
        return same ? open(connection) : null;
    }

    private Attachment mainOf(RawConnection sql) throws SQLException {
        String path = sql.query("PRAGMA database_list").get(0).text(2);
        return new Attachment("main", path, schemas.file(sql, "main", path));
    }

    @Override
    public void selectionChanged() throws SQLException {
        // Each write looks at the selection itself. But naming what an open transaction has missed takes a schema.
        if (main.published() == null && !context.selection().get().isEmpty()) {
            refreshSchema();
        }
        durable.selectionChanged();
    }

    @Override
    public void refreshSchema() throws SQLException {
        sessions.with((session, justBorrowed) -> session.look(justBorrowed, false));
    }

    @Override
    public Inventory inventory() throws SQLException {
        // We start again before a pool that was suspended for a checkpoint is resumed, so borrowing would wait for
        // ever.
        if (stopped) {
            return inventoryOf(schemas.catalogs());
        }
        return sessions.with((session, justBorrowed) -> inventoryOf(session.look(justBorrowed, false)));
    }

    private Inventory inventoryOf(Map<Attachment, SqliteCatalog> catalogs) {
        Set<String> schemaNames = new HashSet<>();
        Map<TableName, List<String>> tables = new HashMap<>();
        Map<TableName, String> unobservable = new HashMap<>();
        catalogs.forEach((attachment, catalog) -> {
            schemaNames.add(attachment.schema());
            catalog.tables().values().forEach(table -> tables.put(attachment.name(table), table.columnNames()));
            catalog.unobservable()
                    .forEach((name, why) -> unobservable.put(new TableName(attachment.schema(), name), why));
        });
        return new Inventory(naming(), schemaNames, tables, unobservable, captureRules.knownExclusions());
    }

    @Override
    public Optional<Storage> storage() {
        return durable.storage();
    }

    @Override
    public List<Layout> layouts() throws SQLException {
        return durable.layouts(context.selection().get());
    }

    @Override
    public Snapshots snapshots() {
        return storedLog.isOn() && storedLog.exists()
                ? durable.storage().orElseThrow().snapshots()
                : new UnloggedSnapshots(durable, sessions, sequencer, storedLog);
    }

    @Override
    public History history() {
        return storage()
                .<History>map(stored -> new LogHistory(
                        stored.log(), context.settings().delivery().maxBatchSize()))
                .orElse(recent);
    }

    @Override
    public String messageTable(Connection connection, MessageTable table) throws SQLException {
        // A database with no table has no log yet. This gives it both, in the caller's transaction.
        for (String definition : storedLog.exists()
                ? List.<String>of()
                : storedLog.tables().schema().messageDefinitions()) {
            Fragment.of(definition).update(connection);
        }
        return storedLog.tables().schema().table(table);
    }

    @Override
    public CaptureStatus status() {
        PeriodicTask check = schemaCheck;
        String problem = check != null && check.isFailing() ? "the schema cannot be read" : durable.problem();
        return new CaptureStatus("triggers", problem, null);
    }

    @Override
    public void start() throws SQLException {
        stopped = false;
        durable.start();
        monitor.start();
        schemaCheck = new PeriodicTask(
                context.workers(), "schema-check", context.settings().schemaCheckInterval(), () -> {
                    sequencer.reportLoss();
                    monitor.look();
                    reportOtherWriters();
                    durable.lookForOtherWriters();
                    return true;
                });
    }

    /** The schema comes first, since a commit that made the log was not another program's. */
    private void reportOtherWriters() throws SQLException {
        try {
            refreshSchema();
        } finally {
            monitor.report();
        }
    }

    @Override
    public boolean flush(Deadline deadline) {
        monitor.look();
        if (!stopped && monitor.hasFound()) {
            try {
                reportOtherWriters();
            } catch (SQLException failure) {
                LOG.debug("Could not read the schema. The gap has been reported all the same.", failure);
            }
        }
        return sequencer.catchUp(deadline) && durable.flush(deadline);
    }

    @Override
    public void stop() {
        if (schemaCheck != null) {
            schemaCheck.stop();
            schemaCheck = null;
            stopped = true;
        }
        monitor.stop();
        durable.stop();
    }

    @Override
    public void close() {
        stop();
        sessions.close();
    }
}
