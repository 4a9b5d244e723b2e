package dev.observer.internal.postgres.session;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.postgres.driver.PostgresSyntax;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.jdbc.PgConnection;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Has the triggers follow the application's DDL in the same transaction, and wakes the reader after a commit. */
public final class PostgresSession implements Session {

    private static final Splitter SPLITTER = new Splitter(PostgresSyntax.SYNTAX);
    private static final Splitter SPLITTER_WITH_BACKSLASHES = new Splitter(PostgresSyntax.WITH_BACKSLASHES);
    private static final Pattern BATCH_ENTRY = Pattern.compile("\\d[\\d,.]*");
    private static final PostgresContextSender.Work DRIVERS_WRITE = driver -> StatementEffect.ONE_TRANSACTION;

    private final Connection connection;
    private final DdlFollower ddl;
    private final Runnable wake;
    private final PostgresContextSender context;
    private final Thread borrower = Thread.currentThread();
    private @Nullable ObservedCopyManager copies;
    private boolean wrote;

    public PostgresSession(
            Connection connection,
            String prefix,
            DdlFollower ddl,
            Runnable wake,
            Supplier<Map<String, String>> values,
            ContextRoute route) {
        this.context = new PostgresContextSender(connection, prefix, values, route);
        this.connection = connection;
        this.ddl = ddl;
        this.wake = wake;
    }

    /** Our statement travels in the application's text, so that it shares even an implicit transaction. */
    @Override
    public Plan plan(String sql) {
        boolean backslashes = sql.indexOf('\\') >= 0 && DriverSettings.backslashesEscape(connection);
        List<SqlStatement> statements = (backslashes ? SPLITTER_WITH_BACKSLASHES : SPLITTER).split(sql);
        boolean followed = false;
        for (SqlStatement statement : statements) {
            followed |= ddl.follows(statement, connection);
        }
        if (!followed) {
            return Plan.unchanged(sql, statements);
        }
        List<String> texts = new ArrayList<>();
        Set<Integer> added = new HashSet<>();
        for (SqlStatement statement : statements) {
            String before = preceding(statement);
            if (before != null) {
                added.add(texts.size());
                texts.add(before);
            }
            texts.add(statement.text());
            if (ddl.follows(statement, connection)) {
                added.add(texts.size());
                texts.add(ddl.after(statement));
            }
        }
        return new Plan(String.join("\n;", texts), statements, added);
    }

    private @Nullable String preceding(SqlStatement statement) {
        String before = ddl.before(statement);
        return before != null ? before : ddl.beforeRemoval(statement, connection);
    }

    @Override
    public <T> T execute(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        Execution execution = new Execution(List.of(plan), false);
        return plan.added().isEmpty() ? runUnchanged(execution, call) : run(execution, call);
    }

    @Override
    public long[] executePreparedBatch(Plan plan, PreparedStatement statement, SqlCall<long[]> call)
            throws SQLException {
        Execution execution = new Execution(List.of(plan), true);
        return plan.added().isEmpty()
                ? runUnchanged(execution, call)
                : runWithOurs(execution, PreparedBatch.separate(statement), call);
    }

    @Override
    public long[] executeBatch(List<Plan> plans, Statement statement, SqlCall<long[]> call) throws SQLException {
        if (plans.stream().allMatch(plan -> plan.added().isEmpty())) {
            return runUnchanged(new Execution(plans, true), call);
        }
        List<Integer> theirs = new ArrayList<>();
        int entries = 0;
        statement.clearBatch();
        for (Plan plan : plans) {
            for (String before : before(plan)) {
                entries++;
                statement.addBatch(before);
            }
            String removal = plan.statements().size() == 1
                    ? ddl.beforeRemoval(plan.statements().get(0), connection)
                    : null;
            if (removal != null) {
                entries++;
                statement.addBatch(removal);
            }
            theirs.add(entries++);
            statement.addBatch(
                    plan.statements().stream().map(SqlStatement::text).collect(joining(";")));
            if (!plan.added().isEmpty()) {
                entries++;
                statement.addBatch(
                        plan.statements().size() == 1
                                ? ddl.after(plan.statements().get(0))
                                : ddl.afterAny(plan.statements()));
            }
        }
        return runWithOurs(new Execution(plans, true), theirs, call);
    }

    /** Runs a batch of which only the entries {@code theirs} are the application's. */
    private long[] runWithOurs(Execution execution, List<Integer> theirs, SqlCall<long[]> call) throws SQLException {
        try {
            return only(theirs, run(execution, call));
        } catch (BatchUpdateException failure) {
            throw renumbered(failure, execution.plans(), theirs);
        }
    }

    private static long[] only(List<Integer> entries, long[] counts) {
        return entries.stream()
                .filter(entry -> entry < counts.length)
                .mapToLong(entry -> counts[entry])
                .toArray();
    }

    /** A failure of ours counts as that of the application's entry which it precedes or follows. */
    private BatchUpdateException renumbered(BatchUpdateException failure, List<Plan> plans, List<Integer> theirs) {
        String original = String.valueOf(failure.getMessage());
        String reworded = original;
        for (Plan plan : plans) {
            for (SqlStatement statement : plan.statements()) {
                String ours = preceding(statement);
                reworded = ours == null ? reworded : reworded.replace(ours, statement.text());
            }
        }
        boolean precedes = !reworded.equals(original);
        String message = BATCH_ENTRY
                .matcher(reworded)
                .replaceFirst(number -> {
                    int failed = Integer.parseInt(number.group().replaceAll("\\D", ""));
                    long earlier =
                            theirs.stream().filter(entry -> entry < failed).count();
                    return String.valueOf(precedes || theirs.contains(failed) ? earlier : earlier - 1);
                })
                // The line break that parts a prepared statement from ours.
                .replace("\n was aborted", " was aborted");
        BatchUpdateException renumbered = new BatchUpdateException(
                message,
                failure.getSQLState(),
                failure.getErrorCode(),
                only(theirs, failure.getLargeUpdateCounts()),
                failure.getCause());
        renumbered.setNextException(failure.getNextException());
        return renumbered;
    }

    private List<String> before(Plan plan) {
        List<String> ours = List.of();
        for (SqlStatement statement : plan.statements()) {
            String before = ddl.before(statement);
            ours = before == null
                    ? ours
                    : Stream.concat(ours.stream(), Stream.of(before)).toList();
        }
        return ours;
    }

    /** For plans that have nothing of ours. In their text, it would upset generated keys and batches. */
    private <T> T runUnchanged(Execution execution, SqlCall<T> call) throws SQLException {
        for (Plan plan : execution.plans()) {
            for (String before : before(plan)) {
                try (Statement ours = connection.createStatement()) {
                    ours.execute(before);
                }
            }
        }
        return run(execution, call);
    }

    private <T> T run(Execution execution, SqlCall<T> call) throws SQLException {
        boolean steers = execution.steers();
        wrote = wrote || execution.has(StatementEffect::likelyWrites);
        T result;
        try {
            result = context.run(execution, call);
        } finally {
            if (steers || execution.has(statement -> statement.verb().equals("reset"))) {
                context.steered();
            }
        }
        if (wrote && (steers || connection.getAutoCommit())) {
            committed();
        }
        return result;
    }

    @Override
    public <T> T control(Control control, SqlCall<T> call) throws SQLException {
        context.steered();
        T result = call.call();
        if (wrote && control == Control.COMMIT) {
            committed();
        } else if (control == Control.ROLLBACK) {
            wrote = false;
        }
        return result;
    }

    @Override
    public <T> T changeRow(SqlCall<T> call) throws SQLException {
        T result = context.run(DRIVERS_WRITE, call);
        driverWrote();
        return result;
    }

    @Override
    public void unwrapped(Class<?> type) throws SQLException {
        // Another thread unwraps in order to cancel, and must not wait for the running statement.
        if (!borrower.equals(Thread.currentThread())) {
            return;
        }
        if (copies == null && connection.isWrapperFor(PgConnection.class)) {
            copies = new ObservedCopyManager(connection.unwrap(PgConnection.class), this::openCopy);
            copies.install();
        }
        // The type that CopyManager's constructor takes. This is the last that we see of such a COPY.
        if (type == BaseConnection.class) {
            wrote = true;
            // To begin a transaction here would make the driver refuse a change of its isolation level.
            if (!connection.getAutoCommit()
                    && connection.unwrap(BaseConnection.class).getTransactionState() == TransactionState.OPEN) {
                context.open(DRIVERS_WRITE).close();
            }
        }
    }

    private PostgresContextSender.Scope openCopy() throws SQLException {
        PostgresContextSender.Scope scope = context.open(DRIVERS_WRITE);
        return () -> {
            scope.close();
            driverWrote();
        };
    }

    private void driverWrote() throws SQLException {
        wrote = true;
        if (connection.getAutoCommit()) {
            committed();
        }
    }

    @Override
    public void release() {
        if (copies != null) {
            copies.uninstall();
        }
        // A batch or a procedure may have committed a part before it failed.
        if (wrote) {
            // JTA commits after the connection has been closed.
            if (TransactionSynchronizationManager.isSynchronizationActive()
                    && TransactionSynchronizationManager.isActualTransactionActive()) {
                TransactionSynchronizationManager.registerSynchronization(new WakeAtEnd(wake));
            }
            committed();
        }
    }

    /** Spring keeps one of those that are equal, however often a transaction borrows its connection. */
    private record WakeAtEnd(Runnable wake) implements TransactionSynchronization {
        @Override
        public void afterCompletion(int status) {
            wake.run();
        }
    }

    private void committed() {
        wrote = false;
        wake.run();
    }

    /** The statements of one call to the driver. */
    private record Execution(List<Plan> plans, boolean batch) implements PostgresContextSender.Work {
        @Override
        public StatementEffect effect(BaseConnection driver) {
            // In autocommit mode the driver commits a batch in pieces of its own choosing.
            StatementEffect effect = batch ? StatementEffect.OWN_TRANSACTIONS : StatementEffect.NONE;
            for (Plan plan : plans) {
                for (SqlStatement statement : plan.statements()) {
                    effect = effect.and(StatementEffect.of(
                            statement, driver.getQueryExecutor().getEscapeSyntaxCallMode()));
                }
            }
            return effect;
        }

        @Override
        public boolean steers() {
            return has(statement -> statement.kind() == SqlStatement.Kind.CONTROL);
        }

        @Override
        public boolean mayChangeRows() {
            return has(statement -> statement.kind() == SqlStatement.Kind.WRITE
                    || statement.kind() == SqlStatement.Kind.READ
                    || List.of("do", "{").contains(statement.verb()));
        }

        @Override
        public boolean returnsRows() {
            return has(statement -> statement.mentions("returning"));
        }

        boolean has(Predicate<SqlStatement> test) {
            for (Plan plan : plans) {
                for (SqlStatement statement : plan.statements()) {
                    if (test.test(statement)) {
                        return true;
                    }
                }
            }
            return false;
        }
    }
}
