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

    private final ConnectionCatalog databases;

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
    private final RestoreReporter restores;
    private final WriteRunner writes;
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

        this.databases = new ConnectionCatalog(connection, names, schemas);
        TempLog log = new TempLog(connection, names, layouts);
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
        this.restores =
                new RestoreReporter(new RestoreDetector(connection), sequencer, databases, installer, commitPath);
        this.writes = new WriteRunner(
                connection,
                captureRules,
                contextValues,
                installer,
                log,
                commits,
                lock,
                preparer,
                guard,
                borrowed,
                restores,
                ownWrites);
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
        borrowed.readyFor(statement);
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

    private long update(SqlStatement sql, Statement statement, SqlCall<Long> call) throws SQLException {
        boolean logged = sql.kind() == SqlStatement.Kind.WRITE || sql.kind() == SqlStatement.Kind.DDL;
        return run(sql, statement, logged ? () -> writes.count(call) : call);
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
        return writes.isCapturing() && connection.connection().getAutoCommit()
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
        borrowed.ready();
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
        borrowed.ready();
        return activity.during(null, Access.WRITE, call);
    }

    @Override
    public <T> T readMetaData(SqlCall<T> call) throws SQLException {
        borrowed.ready();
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
                () -> guard.call(() -> {
                    if (control == Control.ROLLBACK_TO_SAVEPOINT) {
                        writes.beforeRollbackToSavepoint();
                    }
                    return commits.steer(control, call);
                }));
    }

    @Override
    public void unwrapped(Class<?> type) throws SQLException {
        if (type != Connection.class && writes.isCapturing() && borrowed.isHeldByThisThread()) {
            borrowed.ready();
            guard.call(() -> {
                restores.watch();
                compiler.forget();
                ownWrites.unwrapped();
                return true;
            });
        }
    }

    @Override
    public void release() throws SQLException {
        Cleanup.run(
                () -> {
                    closeOpenWrites();
                    if (restores.isWatching()) {
                        guard.call(restores::notice);
                    }
                    ownWrites.release();
                },
                () -> {
                    restores.stopWatching();
                    borrowed.returned();
                });
    }

    private <T> T run(SqlStatement sql, Statement statement, SqlCall<T> call) throws SQLException {
        borrowed.readyFor(sql);
        if (sql.kind() == SqlStatement.Kind.READ) {
            writes.beforeQuery();
        }
        if (sql.kind() == SqlStatement.Kind.CONTROL && sql.mentions("exclusive")) {
            ownWrites.beforeExclusiveBegin();
        }
        Access access = Access.of(sql);
        return switch (sql.kind()) {
            case READ, EMPTY ->
                activity.during(statement, access, guard.hasOpenWrites() ? () -> guard.call(call) : call);
            case WRITE, DDL ->
                activity.during(statement, access, () -> guard.call(() -> writes.write(sql, statement, call)));
            case CONTROL -> steerGuarded(controlOf(sql), access, call);
            case OTHER ->
                activity.during(statement, access, () -> {
                    T result = guard.call(() -> ownWrites.other(sql, statement, () -> other(sql, call)));
                    if (sql.verb().equals("vacuum") && writes.isCapturing()) {
                        borrowed.vacuumed();
                    }
                    return result;
                });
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

    private <T> T other(SqlStatement sql, SqlCall<T> call) throws SQLException {
        restores.notice();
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
        if (sql.verb().equals("restore") && writes.isCapturing()) {
            T result = call.call();
            commitPath.restored();
            restores.report();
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
