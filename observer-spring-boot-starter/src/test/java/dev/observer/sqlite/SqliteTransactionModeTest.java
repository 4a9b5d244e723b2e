package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.support.DatabaseTest;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.CannotCreateTransactionException;

/** Under {@code transaction_mode=IMMEDIATE} the driver takes the write lock again as a part of each commit. */
class SqliteTransactionModeTest extends DatabaseTest {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&transaction_mode=IMMEDIATE&busy_timeout=10000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void writersThatReadFirstAllGetTheirTurn(String durable) throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = start("observer.tables=t", "observer.sqlite.durable=" + durable);

        Parallel.run(8, thread -> {
            for (int i = 0; i < 400; i++) {
                try (Connection connection = app.connect()) {
                    connection.setAutoCommit(false);
                    String next = Sql.column(connection, "SELECT coalesce(max(id), 0) + 1 FROM t")
                            .get(0);
                    Sql.run(connection, "INSERT INTO t VALUES (" + next + ")");
                    connection.commit();
                }
            }
        });

        assertThat(app.heardRows()).hasSize(3200).endsWith("INSERT t {id=3200}");
    }

    @Test
    void eachTransactionStartsWithTheLock() throws SQLException {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = start("observer.tables=t");
        try (Connection connection = app.connect();
                Connection other = DriverManager.getConnection(database.url().replace("10000", "0"))) {
            connection.setAutoCommit(false);
            assertLockedOut(other);
            Sql.run(connection, "INSERT INTO t VALUES (1)");
            connection.commit();
            assertLockedOut(other);
            assertThat(app.heardRows()).containsExactly("INSERT t {id=1}");
            connection.rollback();
            assertLockedOut(other);
            connection.setAutoCommit(true);
            Sql.run(other, "BEGIN IMMEDIATE", "ROLLBACK");
        }
    }

    @Test
    void aTransactionThatGetsNoLockLeavesItsPooledConnectionSound() throws SQLException {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = closing(new TestApp(
                database.url().replace("10000", "50"),
                "observer.tables=t",
                "spring.datasource.hikari.maximum-pool-size=1"));
        try (Connection other = database.connect()) {
            Sql.run(other, "BEGIN IMMEDIATE");
            assertThatThrownBy(() -> app.transaction()
                            .executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (1)")))
                    .isInstanceOf(CannotCreateTransactionException.class)
                    .rootCause()
                    .hasMessageContaining("SQLITE_BUSY");
            Sql.run(other, "ROLLBACK");

            app.jdbc().update("INSERT INTO t VALUES (2)");

            assertThat(Sql.column(other, "SELECT id FROM t")).containsExactly("2");
        }
        assertThat(app.heardRows()).containsExactly("INSERT t {id=2}");
    }

    private static void assertLockedOut(Connection other) {
        assertThatThrownBy(() -> Sql.run(other, "BEGIN IMMEDIATE")).hasMessageContaining("SQLITE_BUSY");
    }
}
