package dev.observer.support;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;
import org.springframework.data.jdbc.core.dialect.JdbcPostgresDialect;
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

    /** A user name that can log in. */
    String user();

    /** Lets one text hold several statements. */
    default TestDatabase withMultipleStatements() {
        return this;
    }

    /** Lets Flyway's {@code clean} work. */
    default TestDatabase withFlywayClean() {
        return this;
    }

    /** Turns snapshot isolation on where it is a setting. It is the default from MariaDB 11.6.2 on. */
    default TestDatabase withSnapshotIsolation() {
        return this;
    }

    /** The definition of a key column that the database fills. */
    String generatedKey();

    /** A type of text that does not sort by its bytes. */
    String collatedTextType();

    /** For each type that a key may have, some values as SQL, with {@code "; "} between them. */
    Map<String, String> sampleKeys();

    /** The types that hold a time, the most common first. */
    List<String> timeTypes();

    /** SQL for a text of a million characters. */
    default String largeText() {
        return "repeat('x', 1000000)";
    }

    default String largeTextType() {
        return "TEXT";
    }

    default boolean failureEndsTransaction() {
        return false;
    }

    /** The highest isolation level under which writers do not exclude each other. */
    default int highestSharedIsolation() {
        return Connection.TRANSACTION_REPEATABLE_READ;
    }

    /** Spring Data JDBC has no dialect for SQLite, and PostgreSQL's SQL suits both. */
    default JdbcDialect springDataDialect() {
        return JdbcPostgresDialect.INSTANCE;
    }

    /** How many connections or handles to the database are open, besides any that this needs itself. */
    long openConnections();

    /** A query that counts what Observer has installed, as its connection sees it. */
    String countInstalled();

    /** The table of the log, as SQL. */
    String logTable();

    /** Waits until logical decoding has put what was committed in that table, as a trigger does at once. */
    default void awaitLogged() {}

    /** A condition for one row of the log that is neither the first nor the last of a transaction of 10,000 rows. */
    default String middleOfTransaction() {
        return "part = 1";
    }

    /** One of the tables of messages, as SQL. */
    String messageTable(String table);

    /** Runs a statement on {@code t}, which has an excluded column, so that listeners get a gap in place of its changes. */
    void writeUnheard(TestApp app, String statement) throws SQLException;

    /** Refuses every new dead letter, until the result is closed. */
    AutoCloseable refuseDeadLetters();

    /** Spares the next JVM the wait for a dead one's leases to end. */
    default void expireLeases() {}

    /** Ends the claims of stopped instances, where those keep the log for their own retention. */
    default void forgetOtherRetentions() {}

    @Override
    void close();
}
