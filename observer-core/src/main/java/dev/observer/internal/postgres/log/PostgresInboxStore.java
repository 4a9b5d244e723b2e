package dev.observer.internal.postgres.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGStatement;

/** A duplicate locks nothing here. The plans must not trust the statistics, which are from before any backlog. */
public final class PostgresInboxStore implements InboxStore {
    private static final String UNIQUE_VIOLATION = "23505";
    private static final String SERIALIZATION_FAILURE = "40001";

    @Override
    public boolean insert(Connection callers, Fragment insert) throws SQLException {
        Savepoint savepoint = callers.getAutoCommit() ? null : callers.setSavepoint();
        boolean inserted;
        try {
            inserted = StoreSql.STANDARD.orIgnore(insert, "key").update(callers) > 0;
        } catch (SQLException failure) {
            if (!Queries.isState(failure, SERIALIZATION_FAILURE)) {
                throw failure;
            }
            // Above READ COMMITTED, that is also how a duplicate shows which the transaction cannot see. A plain INSERT
            // tells it from any other.
            try {
                if (savepoint == null) {
                    return insertPlainly(callers, insert);
                }
                callers.rollback(savepoint);
                inserted = insertPlainly(callers, insert);
                callers.rollback(savepoint);
            } catch (SQLException next) {
                failure.addSuppressed(next);
                throw failure;
            }
            if (inserted) {
                throw failure;
            }
        }
        if (savepoint != null) {
            callers.releaseSavepoint(savepoint);
        }
        return inserted;
    }

    private static boolean insertPlainly(Connection connection, Fragment insert) throws SQLException {
        try {
            return insert.update(connection) > 0;
        } catch (SQLException failure) {
            if (Queries.isState(failure, UNIQUE_VIOLATION)) {
                return false;
            }
            throw failure;
        }
    }

    /** A planner that expects few messages would fetch them all, and sort them. */
    @Override
    public <T> List<T> selectFirst(Connection own, Fragment query, SqlFunction<ResultSet, T> row) throws SQLException {
        Fragment.of("SET LOCAL enable_sort = off").update(own);
        return query.query(own, row);
    }

    @Override
    public <T> List<T> select(Connection listeners, Fragment query, SqlFunction<ResultSet, T> row) throws SQLException {
        return plannedAnew(listeners, query, statement -> {
            try (ResultSet results = statement.executeQuery()) {
                List<T> rows = new ArrayList<>();
                while (results.next()) {
                    rows.add(row.apply(results));
                }
                return rows;
            }
        });
    }

    @Override
    public boolean complete(Connection listeners, String key, Fragment update) throws SQLException {
        return plannedAnew(listeners, update, PreparedStatement::executeUpdate) > 0;
    }

    /** A plan that the server kept from when the table was small would scan it. */
    private static <T> T plannedAnew(Connection connection, Fragment sql, SqlFunction<PreparedStatement, T> run)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
            if (statement.isWrapperFor(PGStatement.class)) {
                statement.unwrap(PGStatement.class).setPrepareThreshold(0);
            }
            sql.bind(statement);
            return run.apply(statement);
        }
    }
}
