package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.ContextFixture;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

@OnDatabases(SQLITE)
class SqliteContextTest extends ContextFixture {

    @Test
    void aFunctionThatWritesDoesNotGetThePreviousWritersContext() throws Exception {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            SQLiteConnection driver = connection.unwrap(SQLiteConnection.class);
            Function.create(driver, "put", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    Sql.run(driver, "INSERT INTO t VALUES (" + value_int(0) + ", '')");
                }
            });
            connection.setAutoCommit(false);
            as("a", sql("INSERT INTO t VALUES (%d, '')"), connection, 1);
            as("b", sql("SELECT put(%d)"), connection, 2);
            Sql.run(connection, "SELECT put(3)");
            connection.commit();
        }
        assertThat(users(app)).containsExactly("a", "b", "nobody");
    }
}
