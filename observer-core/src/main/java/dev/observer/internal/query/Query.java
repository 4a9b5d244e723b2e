package dev.observer.internal.query;

import dev.observer.internal.sql.Splitter;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.RowMapper;

/** A query with its arguments and its mapper. */
public record Query<T>(String sql, List<?> arguments, RowMapper<T> mapper) {
    /** The mapped rows, and a digest of the values, by which rows that have no {@code equals} are compared. */
    record Result<T>(List<T> rows, String digest) {
        boolean sameAs(@Nullable Result<T> other) {
            return other != null && (digest.equals(other.digest) || rows.equals(other.rows));
        }
    }

    void requireRead(Set<Syntax> syntax) {
        List<SqlStatement> statements = new Splitter(syntax)
                .split(sql).stream()
                        .filter(statement -> statement.kind() != SqlStatement.Kind.EMPTY)
                        .toList();
        if (statements.size() != 1 || statements.get(0).kind() != SqlStatement.Kind.READ) {
            throw new IllegalArgumentException(
                    "A live query is run again and again, so it must be one statement that only reads. Pass a single SELECT.");
        }
    }

    Result<T> run(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            new ArgumentPreparedStatementSetter(arguments.toArray()).setValues(statement);
            try (ResultSet results = statement.executeQuery()) {
                List<T> rows = new ArrayList<>();
                ResultDigest digest = new ResultDigest(results);
                while (results.next()) {
                    rows.add(mapper.mapRow(results, rows.size()));
                    digest.addRow();
                }
                return new Result<>(Collections.unmodifiableList(rows), digest.finish());
            }
        }
    }
}
