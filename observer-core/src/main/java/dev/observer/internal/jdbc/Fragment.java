package dev.observer.internal.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.SqlParameterValue;

/** SQL text with the values of its placeholders. */
public record Fragment(String text, List<@Nullable Object> arguments) {

    /** The parts in order. Each is a fragment, or else SQL text. */
    public static Fragment of(Object... parts) {
        return join(
                "",
                Arrays.stream(parts)
                        .map(part ->
                                part instanceof Fragment fragment ? fragment : new Fragment(part.toString(), List.of()))
                        .toList());
    }

    /** A placeholder. A {@link SqlParameterValue} gives the value a JDBC type. */
    public static Fragment value(@Nullable Object value) {
        return new Fragment("?", Collections.singletonList(value));
    }

    public static Fragment join(String separator, List<Fragment> parts) {
        List<@Nullable Object> arguments = new ArrayList<>();
        parts.forEach(part -> arguments.addAll(part.arguments));
        return new Fragment(parts.stream().map(Fragment::text).collect(joining(separator)), arguments);
    }

    public void bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i) instanceof SqlParameterValue typed) {
                statement.setObject(i + 1, typed.getValue(), typed.getSqlType());
            } else {
                statement.setObject(i + 1, arguments.get(i));
            }
        }
    }

    public int update(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            bind(statement);
            return statement.executeUpdate();
        }
    }

    public <T> List<T> query(Connection connection, SqlFunction<ResultSet, T> row) throws SQLException {
        List<T> rows = new ArrayList<>();
        stream(connection, 0, row, rows::add);
        return rows;
    }

    /** A fetch size of 0 leaves that to the driver. */
    public <T> void stream(Connection connection, int fetchSize, SqlFunction<ResultSet, T> row, Consumer<T> rows)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            bind(statement);
            // MySQL's URL can limit the rows of every statement.
            if (statement.getMaxRows() != 0) {
                statement.setMaxRows(0);
            }
            if (fetchSize != 0) {
                statement.setFetchSize(fetchSize);
            }
            try (ResultSet results = statement.executeQuery()) {
                while (results.next()) {
                    rows.accept(row.apply(results));
                }
            }
        }
    }

    /** Runs the statements in order, neighbours of the same text as one JDBC batch. Returns how many rows they found. */
    public static int batch(Connection connection, List<Fragment> statements) throws SQLException {
        int found = 0;
        int next = 0;
        while (next < statements.size()) {
            String text = statements.get(next).text;
            try (PreparedStatement statement = connection.prepareStatement(text)) {
                while (next < statements.size() && statements.get(next).text.equals(text)) {
                    statements.get(next++).bind(statement);
                    statement.addBatch();
                }
                found += Arrays.stream(statement.executeBatch())
                        .map(count -> count == Statement.SUCCESS_NO_INFO ? 1 : count)
                        .sum();
            }
        }
        return found;
    }

    // The values may be row data.
    @Override
    public String toString() {
        return text;
    }
}
