package dev.observer.internal.sqlite.session;

import dev.observer.internal.config.Durability;
import dev.observer.internal.config.Settings;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.PublishedSchemas;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.change.WriteMonitor;
import dev.observer.internal.sqlite.driver.Batches;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RecursiveTriggers;
import dev.observer.internal.sqlite.driver.RestoreDetector;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import dev.observer.internal.sqlite.trigger.LayoutIds;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.sqlite.SQLiteConfig;

/**
 * One physical connection, across all its loans from the pool.
 *
 * <p>A write goes like this. {@link WritePreparer} takes the write lock, in a transaction of our own if none is open,
 * and checks that the triggers fit the schema. The application's statement runs, and the triggers write to the
 * {@link TempLog}, which SQLite rolls back whenever it rolls back anything. At the commit {@link CommitTracker} takes a
 * ticket, and when the call returns it reads the log and hands it to the {@link CommitSequencer}. In durable mode the {@link CommitPath} has copied it to the file by then.
 */
public final class SqliteSession implements Session {

    private static final Splitter SPLITTER = new Splitter(SqliteSyntax.SYNTAX);
    private static final SqlStatement NOTHING = new SqlStatement("", SqliteSyntax.SYNTAX);

    private final RawConnection connection;
    private final CaptureRules captureRules;
    private final CommitSequencer sequencer;
    private final Supplier<Map<String, String>> contextValues;
    private final ConnectionCatalog databases;
    private final TempLog log;
    private final RecursiveTriggers recursion;
    private final TriggerInstaller installer;
    private final CommitTracker commits;
    private final CommitPath commitPath;
    private final Activity activity;
    private final WriteLock lock;
    private final WritePreparer preparer;
    private final WriteCompiler compiler;
    private final CallGuard guard;
    private final BorrowedConnection borrowed;
    private final RestoreDetector restores;
    private final OwnWrites ownWrites;

    public SqliteSession(
            RawConnection connection,
            Names names,
            PublishedSchemas schemas,
            LayoutIds layouts,
            CaptureRules captureRules,
            CommitSequencer sequencer,
            CommitPath.Factory paths,
            Function<RawConnection, Activity> activities,
            WriteMonitor monitor,
            Supplier<Map<String, String>> contextValues,
            Settings settings) {
        this.connection = connection;
        this.captureRules = captureRules;
        this.sequencer = sequencer;
        this.contextValues = contextValues;
        this.databases = new ConnectionCatalog(connection, names, schemas);
        this.log = new TempLog(connection, names, layouts);
        this.recursion = new RecursiveTriggers(connection);
        this.installer = new TriggerInstaller(
                connection, names, layouts, databases, log, recursion, settings.sqliteDurability() != Durability.NEVER);
        this.ownWrites = new OwnWrites(connection, monitor);
        this.commits =
                new CommitTracker(connection, captureRules, sequencer, databases, installer, log, ownWrites, paths);
        this.commitPath = commits.path();
        this.activity = activities.apply(connection);
        this.lock = new WriteLock(connection, databases, commits, activity);
        this.preparer = new WritePreparer(
                connection, names, captureRules, sequencer, databases, installer, log, commits, lock, activity);
        this.compiler = new WriteCompiler(connection, databases, installer, preparer);
        this.guard = new CallGuard(connection.callLock(), commits, lock);
        SchemaWatcher watcher = new SchemaWatcher(connection, captureRules, sequencer, databases, installer, preparer);
        this.borrowed = new BorrowedConnection(
                connection,
                captureRules,
                databases,
                recursion,
                commits,
                activity,
                guard,
                watcher,
                installer,
                settings.schemaCheckInterval());
        this.restores = new RestoreDetector(connection);
        connection.connection().addCommitListener(commits);
    }

    public BorrowedConnection borrowed() {
        return borrowed;
    }

    @Override
    public Plan plan(String sql) {
        return Plan.unchanged(sql, SPLITTER.split(sql));
    }

    @Override
    public PreparedStatement prepare(Plan plan, Connection pooled, SqlFunction<String, PreparedStatement> call)
            throws SQLException {
        SqlStatement statement = first(plan);
        SqlCall<PreparedStatement> asItIs = () -> call.apply(plan.sql());
        return switch (statement.kind()) {
            case WRITE, DDL -> guard.call(() -> compiler.compile(statement, plan.sql(), pooled, call));
            // Some pragmas take effect when they are compiled.
            case OTHER -> guard.call(() -> ownWrites.other(statement, null, () -> other(statement, asItIs)));
            default -> asItIs.call();
        };
    }

    @Override
    public <T> T execute(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        return run(first(plan), statement, call);
    }

    @Override
    public long executeUpdate(Plan plan, Statement statement, SqlFunction<String, Long> call) throws SQLException {
        if (plan.statements().size() <= 1) {
            return update(first(plan), statement, () -> call.apply(plan.sql()));
        }
        long count = 0;
        for (SqlStatement one : plan.statements()) {
            count += update(one, statement, () -> call.apply(one.text()));
        }
        return count;
    }

    // The driver counts by total_changes(), which includes what our triggers wrote.
    private long update(SqlStatement sql, Statement statement, SqlCall<Long> call) throws SQLException {
        boolean writes = sql.kind() == SqlStatement.Kind.WRITE || sql.kind() == SqlStatement.Kind.DDL;
        return run(sql, statement, () -> {
            if (!writes || !logsRows()) {
                return call.call();
            }
            long mark = log.end();
            return call.call() - log.writesSince(mark);
        });
    }

    @Override
    public long[] executeBatch(List<Plan> plans, Statement statement, SqlCall<long[]> call) throws SQLException {
        return plans.isEmpty()
                ? call.call()
                : Batches.ofTexts(plans, statement, plan -> execute(plan, statement, call));
    }

    @Override
    public long[] executePreparedBatch(Plan plan, PreparedStatement statement, SqlCall<long[]> call)
            throws SQLException {
        SqlCall<long[]> guardedCall = () -> execute(plan, statement, call);
        return isCapturing() && connection.connection().getAutoCommit()
                ? Batches.ofParameters(statement, guardedCall)
                : guardedCall.call();
    }

    @Override
    public void resultsEnded(Statement statement) throws SQLException {
        if (ownWrites.resultsEnded(statement)) {
            guard.call(() -> true);
        }
        guard.resultsEnded(statement);
        activity.resultsEnded(statement);
    }

    @Override
    public <T> T control(Control control, SqlCall<T> call) throws SQLException {
        if (control == Control.BEGIN
                && connection.connection().getConnectionConfig().getTransactionMode()
                        == SQLiteConfig.TransactionMode.EXCLUSIVE) {
            ownWrites.beforeExclusiveBegin();
        }
        return switch (control) {
            case SAVEPOINT, ROLLBACK_TO_SAVEPOINT -> steerGuarded(control, Access.NONE, call);
            case BEGIN -> lock.lockingAfter(() -> steerGuarded(control, Access.NONE, call));
            case COMMIT -> lock.lockingAfter(() -> steerGuarded(control, Access.COMMIT, call));
            case ROLLBACK -> lock.lockingAfter(() -> steerGuarded(control, Access.ROLLBACK, call));
        };
    }

    @Override
    public <T> T changeRow(SqlCall<T> call) throws SQLException {
        return activity.during(null, Access.WRITE, call);
    }

    @Override
    public <T> T readMetaData(SqlCall<T> call) throws SQLException {
        return activity.during(null, Access.READ, call);
    }

    private <T> T steerGuarded(Control control, Access access, SqlCall<T> call) throws SQLException {
        // The application is about to steer a transaction, so ours must be out of the way.
        if (lock.ownsTransaction()) {
            closeOpenWrites();
        }
        return activity.during(
                null,
                access,
                () -> guard.call(
                        () -> steer(control == Control.ROLLBACK_TO_SAVEPOINT, () -> commits.steer(control, call))));
    }

    @Override
    public void unwrapped(Class<?> type) throws SQLException {
        if (type != Connection.class && isCapturing() && borrowed.isHeldByThisThread()) {
            guard.call(() -> {
                noticeRestore();
                restores.watch();
                compiler.forget();
                ownWrites.unwrapped();
                return true;
            });
        }
    }

    private boolean noticeRestore() throws SQLException {
        // A stored log shows by itself that it was rewound.
        boolean restored = restores.wasRestored() && !commitPath.isDurable();
        if (restored) {
            reportRestore();
        }
        return restored;
    }

    private void reportRestore() throws SQLException {
        installer.remove(trigger -> true);
        sequencer.publish(
                sequencer.ticket(),
                collector -> collector.gap(databases.publishedTables(), "the database was restored from a backup"));
    }

    @Override
    public void release() throws SQLException {
        Cleanup.run(
                () -> {
                    closeOpenWrites();
                    if (restores.isWatching()) {
                        guard.call(this::noticeRestore);
                    }
                    ownWrites.release();
                },
                () -> {
                    restores.stopWatching();
                    borrowed.returned();
                });
    }

    private <T> T run(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        if (sql.kind() == SqlStatement.Kind.READ
                && (logsRows() || !connection.connection().getAutoCommit())) {
            // Asking counts as a use of the thread's contexts, which then end when they are closed.
            Map<String, String> values = contextValues.get();
            if (logsRows()) {
                // A query may call a function of the application's that writes.
                commits.transaction().contexts().attach(values, log::end);
            }
        }
        if (sql.kind() == SqlStatement.Kind.CONTROL && sql.mentions("exclusive")) {
            ownWrites.beforeExclusiveBegin();
        }
        Access access = Access.of(sql);
        return switch (sql.kind()) {
            case READ, EMPTY ->
                activity.during(statement, access, guard.hasOpenWrites() ? () -> guard.call(call) : call);
            case WRITE, DDL -> activity.during(statement, access, () -> guard.call(() -> write(sql, statement, call)));
            case CONTROL -> steerGuarded(controlOf(sql), access, call);
            case OTHER ->
                activity.during(
                        statement,
                        access,
                        () -> guard.call(() -> ownWrites.other(sql, statement, () -> other(sql, call))));
        };
    }

    private static Control controlOf(SqlStatement sql) {
        return switch (sql.verb()) {
            case "begin" -> Control.BEGIN;
            case "commit", "end" -> Control.COMMIT;
            case "rollback" -> sql.mentions("to") ? Control.ROLLBACK_TO_SAVEPOINT : Control.ROLLBACK;
            default -> Control.SAVEPOINT;
        };
    }

    private <T> T write(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        if (!isCapturing()) {
            borrowed.forgetDatabases();
            commits.transaction().writesUnder(captureRules.rules().selection());
            commitPath.wroteUnobserved();
            return guard.noteOpenWrite(statement, ownWrites.unobserved(statement, call));
        }
        noticeRestore();
        if (sql.kind() == SqlStatement.Kind.DDL) {
            restores.stopWatching();
        }
        borrowed.readDatabases();
        Map<String, String> values = contextValues.get();
        ConnectionCatalog.Writes writes = preparer.before(sql, statement);
        if (logsRows()) {
            commits.transaction().contexts().attach(values, log::end);
        }
        T result;
        try {
            result = guard.noteOpenWrite(statement, call.call());
        } catch (SQLException failure) {
            Cleanup.after(failure, () -> invalidateIfUnjournaled(connection.db().changes() == 0));
            throw failure;
        }
        if (sql.kind() == SqlStatement.Kind.DDL) {
            try {
                preparer.afterDdl(sql, writes);
            } catch (SQLException failure) {
                Cleanup.after(failure, lock::rollBackOwned);
                throw failure;
            }
        }
        return result;
    }

    private <T> T steer(boolean rollsBackToSavepoint, SqlCall<T> call) throws SQLException {
        if (rollsBackToSavepoint) {
            preparer.invalidate();
            commits.transaction().mayRollBack();
            invalidateIfUnjournaled(true);
        }
        return call.call();
    }

    // Without a journal SQLite can undo a transaction that fits its cache, but no part of one. Our log undoes both.
    private void invalidateIfUnjournaled(boolean undoesPart) throws SQLException {
        for (Attachment attachment :
                undoesPart ? List.copyOf(commits.transaction().locked()) : List.<Attachment>of()) {
            if (connection
                    .query("PRAGMA " + SqlText.quote(attachment.schema()) + ".journal_mode")
                    .get(0)
                    .text(0)
                    .equals("off")) {
                if (lock.ownsTransaction()) {
                    lock.rollBackOwned();
                } else {
                    commits.transaction()
                            .invalidate(
                                    "a part of a transaction was undone under journal_mode=OFF, where SQLite may keep it");
                }
            }
        }
    }

    private <T> T other(SqlStatement sql, SqlCall<T> call) throws SQLException {
        noticeRestore();
        restores.stopWatching();
        installer.invalidate();
        preparer.invalidate();
        compiler.forget();
        if (sql.verb().equals("attach") || sql.verb().equals("detach")) {
            T result = call.call();
            databases.readDatabases();
            if (sql.verb().equals("detach")) {
                installer.remove(trigger -> true);
            }
            return result;
        }
        if (sql.verb().equals("restore") && isCapturing()) {
            T result = call.call();
            commitPath.restored();
            reportRestore();
            return result;
        }
        if (!borrowed.hasReadDatabases()
                || !(sql.mentions(RecursiveTriggers.PRAGMA) || sql.calls(RecursiveTriggers.PRAGMA))) {
            return call.call();
        }
        recursion.force(false);
        return Cleanup.always(() -> call.call(), () -> recursion.readTheirs());
    }

    private void closeOpenWrites() throws SQLException {
        for (Statement statement : guard.openWrites()) {
            statement.close();
            resultsEnded(statement);
        }
    }

    private boolean logsRows() {
        return !commits.transaction().locked().isEmpty() && installer.state() != 0;
    }

    private boolean isCapturing() {
        return installer.wasEverInstalled()
                || commitPath.isDurable()
                || !captureRules.rules().selection().isEmpty();
    }

    /** All but executeUpdate(String) compile only a text's first statement. */
    private static SqlStatement first(Plan plan) {
        for (SqlStatement statement : plan.statements()) {
            if (statement.kind() != SqlStatement.Kind.EMPTY) {
                return statement;
            }
        }
        return NOTHING;
    }
}
