package dev.observer.internal.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Sends each execution by way of the connection's session. */
class ObservedPreparedStatement extends ForwardingPreparedStatement {

    private final PreparedStatement target;
    private final Plan plan;

    ObservedPreparedStatement(ObservedConnection connection, PreparedStatement target, Plan plan) {
        super(connection, target);
        this.target = target;
        this.plan = plan;
    }

    @Override
    public boolean execute() throws SQLException {
        return run(plan, target::execute);
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        return wrap(run(plan, target::executeQuery));
    }

    @Override
    public int executeUpdate() throws SQLException {
        return run(plan, target::executeUpdate);
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        return run(plan, target::executeLargeUpdate);
    }

    @Override
    long[] runBatch(SqlCall<long[]> call) throws SQLException {
        return runWith(plan, session -> session.executePreparedBatch(plan, target, call));
    }
}
