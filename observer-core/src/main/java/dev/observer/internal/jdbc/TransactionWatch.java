package dev.observer.internal.jdbc;

import dev.observer.internal.sql.SqlStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;

/**
 * Finds out whether an open transaction has been rolled back since some moment. Whoever catches the error can go on in a new
 * one, and its commit would not tell. So this sets a savepoint, which ends with the transaction.
 */
public final class TransactionWatch implements AutoCloseable {

    // As text, since Connector/J's releaseSavepoint() sends nothing.
    private static final String SAVEPOINT = "SAVEPOINT observer_watch";
    private static final Set<String> NEVER_COMMIT =
            Set.of("insert", "update", "delete", "replace", "merge", "savepoint", "release", "rollback");

    private final Connection connection;
    private final ObservedConnection observed;
    private boolean mayHaveCommitted;
    private boolean failed;

    public TransactionWatch(Connection connection) throws SQLException {
        this.connection = connection;
        execute(SAVEPOINT);
        this.observed = connection.unwrap(ObservedConnection.class);
        observed.watch(this);
    }

    <T> T run(List<Plan> plans, SqlCall<T> call) throws SQLException {
        mayHaveCommitted |= plans.stream()
                .flatMap(plan -> plan.statements().stream())
                .anyMatch(sql -> sql.kind() != SqlStatement.Kind.READ && !NEVER_COMMIT.contains(sql.verb()));
        try {
            return call.call();
        } catch (SQLException failure) {
            failed = true;
            throw failure;
        }
    }

    void committed() {
        mayHaveCommitted = true;
    }

    /** Throws the database's error if the transaction is gone. A commit loses nothing, and MySQL makes one at a TRUNCATE. */
    public void requireIntact() throws SQLException {
        close();
        if (failed || !mayHaveCommitted) {
            execute("RELEASE " + SAVEPOINT);
        }
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() {
        observed.watch(null);
    }
}
