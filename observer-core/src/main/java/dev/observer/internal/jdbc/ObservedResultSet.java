package dev.observer.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Reports the rows that it writes, and the end of a statement's results, which is when a write with RETURNING commits. */
final class ObservedResultSet extends ForwardingResultSet {

    private final ResultSet target;
    private final ObservedStatement statement;
    private boolean pending;

    ObservedResultSet(ResultSet target, ObservedStatement statement, boolean reportsEnd) {
        super(target);
        this.target = target;
        this.statement = statement;
        this.pending = reportsEnd;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean wraps(ResultSet results) {
        return pending && target == results;
    }

    @Override
    public boolean next() throws SQLException {
        boolean more = target.next();
        if (!more && pending) {
            statement.resultsEnded();
        }
        return more;
    }

    @Override
    public void close() throws SQLException {
        Cleanup.run(() -> target.close(), () -> {
            if (pending) {
                pending = false;
                statement.resultsEnded();
            }
        });
    }

    @Override
    public Statement getStatement() throws SQLException {
        // The call is for its exception, where the results are closed.
        target.getStatement();
        return statement.exposed();
    }

    @Override
    public void insertRow() throws SQLException {
        statement.changeRow(target::insertRow);
    }

    @Override
    public void updateRow() throws SQLException {
        statement.changeRow(target::updateRow);
    }

    @Override
    public void deleteRow() throws SQLException {
        statement.changeRow(target::deleteRow);
    }
}
