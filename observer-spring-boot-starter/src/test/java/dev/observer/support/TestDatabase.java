package dev.observer.support;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A new, empty, real database. */
public interface TestDatabase extends AutoCloseable {

    String url();

    String defaultSchema();

    default String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    /** SQL that joins two values as text. */
    default String concat(String first, String second) {
        return first + " || " + second;
    }

    /** What follows FROM, for a column {@code i} that counts from 1. */
    default String numbers(int count) {
        return "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " + count
                + ") SELECT i FROM n) n";
    }

    /** A statement that cannot be part of a transaction. */
    default String maintenance() {
        return "VACUUM";
    }

    /** Starts an application on it, with settings as {@link TestApp} takes them. */
    default TestApp start(Object... settings) {
        return new TestApp(url(), settings);
    }

    /** A connection that the starter knows nothing about. */
    default Connection connect() throws SQLException {
        return DriverManager.getConnection(url());
    }

    /** Runs statements as another client. */
    default void execute(String... statements) {
        try (Connection connection = connect()) {
            Sql.run(connection, statements);
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    /** A template for another client. */
    default JdbcTemplate jdbc() {
        return new JdbcTemplate(new DriverManagerDataSource(url()));
    }

    @Override
    void close();
}
