package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeContext;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL in a batch gives what it gives without Observer, and is followed. */
class PostgresBatchTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&prepareThreshold=1&autosave=always", "&preferQueryMode=simple"})
    void ddlInABatchHasItsOwnCountsAndErrors(String options) throws Exception {
        TestApp app = closing(new TestApp(database.url() + options));
        for (boolean autoCommit : List.of(true, false)) {
            List<String> expected;
            try (Connection plain = DriverManager.getConnection(database.url() + options)) {
                Sql.run(plain, "CREATE SCHEMA IF NOT EXISTS unobserved", "SET search_path = unobserved");
                expected = batches(plain, autoCommit);
            }
            try (Connection observed = app.connect();
                    ChangeContext ignored = ChangeContext.with("user", "a")) {
                assertThat(batches(observed, autoCommit)).isEqualTo(expected);
            }
            List<DatabaseEvent> events = app.events();
            if (autoCommit && options.contains("simple")) {
                // Each entry commits by itself, so the next schema check finds its DDL.
                continue;
            }
            assertThat(events)
                    .filteredOn(SchemaChange.class::isInstance)
                    .extracting(change -> ((SchemaChange) change).kind() + " " + change.tables())
                    .containsExactly("CREATED [a]", "CREATED [b]", "ALTERED [a]", "DROPPED [a]", "DROPPED [b]");
            assertThat(events)
                    .filteredOn(ChangesMissed.class::isInstance)
                    .allMatch(gap -> !gap.tables().contains("a"));
            assertThat(events)
                    .filteredOn(RowChange.class::isInstance)
                    .extracting(change -> ((RowChange) change).context().get("user"))
                    .containsExactly("a", "a");
        }
    }

    private static List<String> batches(Connection connection, boolean autoCommit) throws SQLException {
        connection.setAutoCommit(autoCommit);
        List<String> results = new ArrayList<>();
        try (PreparedStatement create =
                        connection.prepareStatement("CREATE TABLE IF NOT EXISTS a (id int PRIMARY KEY)");
                PreparedStatement filled =
                        connection.prepareStatement("CREATE TABLE IF NOT EXISTS b AS SELECT generate_series(1, ?) n");
                PreparedStatement called = connection.prepareCall("ALTER TABLE a ADD v text");
                Statement texts = connection.createStatement();
                PreparedStatement failing = connection.prepareStatement("CREATE TABLE c (id int)")) {
            results.add(Arrays.toString(create.executeBatch()));
            for (int run = 0; run < 2; run++) {
                create.addBatch();
                create.addBatch();
                results.add(Arrays.toString(create.executeBatch()));
            }
            results.add(create.execute() + " " + create.getUpdateCount() + " " + create.getMoreResults());
            Sql.run(connection, "INSERT INTO a VALUES (1)");
            for (int rows : List.of(3, 7)) {
                filled.setInt(1, rows);
                filled.addBatch();
            }
            results.add(Arrays.toString(filled.executeLargeBatch()));
            called.addBatch();
            results.add(Arrays.toString(called.executeBatch()));
            texts.addBatch("INSERT INTO a VALUES (2, '')");
            texts.addBatch("DROP TABLE a, b");
            results.add(Arrays.toString(texts.executeLargeBatch()));
            connection.setAutoCommit(true);
            connection.setAutoCommit(autoCommit);
            failing.addBatch();
            failing.addBatch();
            try {
                failing.executeBatch();
            } catch (BatchUpdateException failure) {
                results.add(failure.getSQLState() + Arrays.toString(failure.getUpdateCounts()) + failure.getMessage());
            }
        }
        connection.setAutoCommit(true);
        Sql.run(connection, "DROP TABLE IF EXISTS c");
        return results;
    }
}
