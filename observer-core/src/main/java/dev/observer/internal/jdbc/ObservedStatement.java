package dev.observer.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends each execution by way of the connection's session. */
class ObservedStatement extends ForwardingStatement {

    private final ObservedConnection connection;
    private final Statement target;
    private final List<Plan> batch = new ArrayList<>();
    private Set<Integer> hiddenResults = Set.of();
    private int result;
    private @Nullable ObservedResultSet rows;

    ObservedStatement(ObservedConnection connection, Statement target) {
        super(target);
        this.connection = connection;
        this.target = target;
    }

    @Override
    Statement exposed() {
        return this;
    }

    final <T> T run(Plan plan, SqlCall<T> call) throws SQLException {
        return runWith(plan, session -> session.execute(plan, target, call));
    }

    final <T> T runWith(Plan plan, SqlFunction<Session, T> execution) throws SQLException {
        hiddenResults = plan.added();
        result = 0;
        return connection.run(List.of(plan), execution);
    }

    final ResultSet wrap(ResultSet results) {
        rows = new ObservedResultSet(results, this, true);
        return rows;
    }

    final void changeRow(SqlAction action) throws SQLException {
        connection.changeRow(action);
    }

    final void resultsEnded() throws SQLException {
        connection.resultsEnded(target);
    }

    private <T> T run(String sql, SqlFunction<String, T> call) throws SQLException {
        Plan plan = connection.plan(sql);
        return run(plan, () -> call.apply(plan.sql()));
    }

    private long update(String sql, SqlFunction<String, Long> call) throws SQLException {
        Plan plan = connection.plan(sql);
        return runWith(plan, session -> session.executeUpdate(plan, target, call));
    }

    @Override
    public boolean execute(String sql) throws SQLException {
        return run(sql, text -> target.execute(text));
    }

    @Override
    public boolean execute(String sql, int generatedKeys) throws SQLException {
        return run(sql, text -> target.execute(text, generatedKeys));
    }

    @Override
    public boolean execute(String sql, int[] keyIndexes) throws SQLException {
        return run(sql, text -> target.execute(text, keyIndexes));
    }

    @Override
    public boolean execute(String sql, String[] keyNames) throws SQLException {
        return run(sql, text -> target.execute(text, keyNames));
    }

    @Override
    public ResultSet executeQuery(String sql) throws SQLException {
        return wrap(run(sql, target::executeQuery));
    }

    @Override
    public int executeUpdate(String sql) throws SQLException {
        return (int) update(sql, text -> (long) target.executeUpdate(text));
    }

    @Override
    public int executeUpdate(String sql, int generatedKeys) throws SQLException {
        return (int) update(sql, text -> (long) target.executeUpdate(text, generatedKeys));
    }

    @Override
    public int executeUpdate(String sql, int[] keyIndexes) throws SQLException {
        return (int) update(sql, text -> (long) target.executeUpdate(text, keyIndexes));
    }

    @Override
    public int executeUpdate(String sql, String[] keyNames) throws SQLException {
        return (int) update(sql, text -> (long) target.executeUpdate(text, keyNames));
    }

    @Override
    public long executeLargeUpdate(String sql) throws SQLException {
        return update(sql, target::executeLargeUpdate);
    }

    @Override
    public long executeLargeUpdate(String sql, int generatedKeys) throws SQLException {
        return update(sql, text -> target.executeLargeUpdate(text, generatedKeys));
    }

    @Override
    public long executeLargeUpdate(String sql, int[] keyIndexes) throws SQLException {
        return update(sql, text -> target.executeLargeUpdate(text, keyIndexes));
    }

    @Override
    public long executeLargeUpdate(String sql, String[] keyNames) throws SQLException {
        return update(sql, text -> target.executeLargeUpdate(text, keyNames));
    }

    @Override
    public void addBatch(String sql) throws SQLException {
        target.addBatch(sql);
        batch.add(connection.plan(sql));
    }

    @Override
    public void clearBatch() throws SQLException {
        target.clearBatch();
        batch.clear();
    }

    @Override
    public int[] executeBatch() throws SQLException {
        long[] counts = runOrClearBatch(
                () -> Arrays.stream(target.executeBatch()).asLongStream().toArray());
        return Arrays.stream(counts).mapToInt(count -> (int) count).toArray();
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        return runOrClearBatch(target::executeLargeBatch);
    }

    private long[] runOrClearBatch(SqlCall<long[]> call) throws SQLException {
        try {
            return runBatch(call);
        } catch (IllegalArgumentException refused) {
            // The driver has not seen it, and would run its entries with the next batch.
            Cleanup.after(refused, target::clearBatch);
            throw refused;
        }
    }

    long[] runBatch(SqlCall<long[]> call) throws SQLException {
        List<Plan> plans = List.copyOf(batch);
        batch.clear();
        return connection.run(plans, session -> session.executeBatch(plans, target, call));
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        ResultSet results = target.getResultSet();
        if (results == null) {
            return null;
        }
        return rows != null && rows.wraps(results) ? rows : wrap(results);
    }

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        return new ObservedResultSet(target.getGeneratedKeys(), this, false);
    }

    @Override
    public boolean getMoreResults() throws SQLException {
        return skipHidden(target.getMoreResults());
    }

    @Override
    public boolean getMoreResults(int current) throws SQLException {
        return skipHidden(target.getMoreResults(current));
    }

    private boolean skipHidden(boolean nextHasRows) throws SQLException {
        resultsEnded();
        result++;
        return hiddenResults.contains(result) ? getMoreResults() : nextHasRows;
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        return connection.session().warnings(target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        // The call is for its exception, where the statement is closed.
        target.getConnection();
        return connection;
    }

    @Override
    public void close() throws SQLException {
        Cleanup.run(target::close, this::resultsEnded);
    }
}
