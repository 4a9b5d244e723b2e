package dev.observer.internal.mysql.session;

import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.catalog.NonTransactionalTables;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells the context sender what each of the application's calls may do. The binary log needs no other help. */
public final class MysqlSession implements Session {

    private static final Splitter SPLITTER = new Splitter(MysqlSyntax.SYNTAX);

    private final MysqlContextSender context;
    private final PartitionProbe partitions;
    private final NonTransactionalTables nonTransactional;
    private final DdlBarrier barrier;

    public MysqlSession(MysqlContextSender context, NonTransactionalTables nonTransactional, DdlBarrier barrier) {
        this.barrier = barrier;
        this.context = context;
        this.partitions = context.partitionProbe();
        this.nonTransactional = nonTransactional;
    }

    /** For a connection whose changes get no context. */
    public static Plan unchanged(String sql) {
        return Plan.unchanged(sql, SPLITTER.split(sql));
    }

    @Override
    public Plan plan(String sql) {
        return context.diagnostics().rewrite(unchanged(sql));
    }

    @Override
    public @Nullable SQLWarning warnings(Statement statement) throws SQLException {
        return context.diagnostics().warningsOf(statement, statement.getWarnings());
    }

    @Override
    public <T> T execute(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        if (plan.statements().size() == 1) {
            partitions.before(plan.statements().get(0));
        }
        return context.diagnostics().run(plan, statement, () -> run(List.of(plan), call));
    }

    @Override
    public long[] executeBatch(List<Plan> plans, Statement statement, SqlCall<long[]> call) throws SQLException {
        return context.diagnostics().run(Plan.unchanged("", List.of()), statement, () -> run(plans, call));
    }

    private <T> T run(List<Plan> plans, SqlCall<T> call) throws SQLException {
        if (!altersTables(plans)) {
            return context.run(() -> effect(plans), call);
        }
        barrier.awaitRelay();
        T result = context.run(() -> effect(plans), call);
        barrier.awaitRelay();
        return result;
    }

    private static boolean altersTables(List<Plan> plans) {
        for (Plan plan : plans) {
            for (SqlStatement statement : plan.statements()) {
                if (DdlBarrier.isNeededBy(statement)) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public <T> T changeRow(SqlCall<T> call) throws SQLException {
        context.diagnostics().forget();
        return context.run(() -> MysqlContextSender.Effect.WRITES, call);
    }

    @Override
    public <T> T control(Control control, SqlCall<T> call) throws SQLException {
        context.diagnostics().forget();
        if (control != Control.SAVEPOINT) {
            context.doubt();
        }
        T result = call.call();
        if (control == Control.COMMIT || control == Control.ROLLBACK) {
            context.transactionEnded();
        }
        return result;
    }

    private MysqlContextSender.Effect effect(List<Plan> plans) {
        Set<MysqlContextSender.Effect> effects = plans.stream()
                .flatMap(plan -> plan.statements().stream())
                .map(this::effect)
                .collect(Collectors.toSet());
        return effects.contains(MysqlContextSender.Effect.WRITES)
                        && effects.contains(MysqlContextSender.Effect.MAY_COMMIT)
                ? MysqlContextSender.Effect.WRITES_AND_MAY_COMMIT
                : effects.stream().max(Comparator.naturalOrder()).orElse(MysqlContextSender.Effect.NONE);
    }

    private MysqlContextSender.Effect effect(SqlStatement statement) {
        return switch (statement.verb()) {
            case "insert", "update", "delete", "replace", "load" ->
                nonTransactional.areNamedBy(statement)
                        ? MysqlContextSender.Effect.BARS_CONTEXT
                        : MysqlContextSender.Effect.WRITES;
            case "call", "{", "execute" -> MysqlContextSender.Effect.WRITES_AND_MAY_COMMIT;
            case "", "show", "savepoint", "release" -> MysqlContextSender.Effect.NONE;
            case "select", "values", "table", "(", "do" ->
                statement.calls().isEmpty() || statement.calls("row_count") || statement.calls("found_rows")
                        ? MysqlContextSender.Effect.NONE
                        : MysqlContextSender.Effect.CALLS_FUNCTIONS;
            default -> MysqlContextSender.Effect.MAY_COMMIT;
        };
    }
}
