package dev.observer.postgres;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeContext;
import dev.observer.contract.ContextFixture;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.io.StringReader;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

@OnDatabases({POSTGRES, LOGICAL})
class PostgresContextTest extends ContextFixture {
    private static final String COPY = "COPY t (id) FROM STDIN";

    private TestApp startWithRoutines(String callMode) {
        database.execute(
                PostgresTest.TABLE,
                "CREATE FUNCTION f(n int) RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (n) RETURNING id'",
                "CREATE PROCEDURE p(n int) LANGUAGE sql AS 'INSERT INTO t VALUES (n)'",
                "CREATE PROCEDURE twice(n int) LANGUAGE plpgsql AS 'BEGIN CALL p(n); COMMIT; CALL p(n + 1); END'");
        return closing(new TestApp(database.url() + "&escapeSyntaxCallMode=" + callMode, ONE_CONNECTION));
    }

    private static Write call(String format) {
        return (connection, id) -> {
            try (CallableStatement call = connection.prepareCall(format.formatted(id))) {
                call.execute();
            }
        };
    }

    private static CopyManager copies(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    @Test
    void reachesFunctionsBlocksAndCopy() throws Exception {
        assertCredited(
                startWithRoutines("select"),
                sql("SELECT f(%d)"),
                call("{call f(%d)}"),
                sql("-- why\nWITH w AS (INSERT INTO t VALUES (%d) RETURNING id) SELECT id FROM w"),
                sql("DO 'BEGIN INSERT INTO t VALUES (%d); END'"),
                sql("EXPLAIN ANALYZE INSERT INTO t VALUES (%d)"),
                (connection, id) -> copies(connection).copyIn(COPY, new StringReader(id + "\n")));
    }

    @Test
    void reachesProceduresEvenThoseThatCommit() throws Exception {
        TestApp app = startWithRoutines("callIfNoReturn");
        assertCredited(app, sql("CALL p(%d)"), call("{call p(%d)}"));
        try (Connection connection = app.connect()) {
            as("a", call("{call twice(%d)}"), connection, 100);
            as("b", sql("DO 'BEGIN CALL twice(%d); END'"), connection, 200);
            Sql.run(connection, "CALL p(300)");
        }
        assertThat(users(app)).containsExactly("a", "a", "b", "b", "nobody");
    }

    @Test
    void reachesAnUpdatableResultSet() throws Exception {
        TestApp app = startWithTable(ONE_CONNECTION);
        try (Connection connection = app.connect();
                Statement query = connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)) {
            Sql.run(connection, "INSERT INTO t VALUES (1, '')");
            ResultSet rows = query.executeQuery("SELECT id, v FROM t");
            rows.next();
            rows.updateString("v", "new");
            as("a", (same, id) -> rows.updateRow(), connection, 0);
            connection.setAutoCommit(false);
            as("b", (same, id) -> rows.deleteRow(), connection, 0);
            rows.moveToInsertRow();
            rows.updateInt("id", 2);
            rows.insertRow();
            connection.commit();
        }
        assertThat(users(app)).containsExactly("nobody", "a", "b", "nobody");
    }

    @Test
    void aCopyThatFailsOrIsCancelledLeavesNoTransactionOpen() throws Exception {
        TestApp app = startWithTable(ONE_CONNECTION);
        try (Connection connection = app.connect()) {
            try (ChangeContext ignored = ChangeContext.with("user", "a")) {
                assertThatThrownBy(() -> copies(connection).copyIn(COPY, new StringReader("1\n1\n")))
                        .hasMessageContaining("duplicate key");
                assertThatThrownBy(() -> copies(connection).copyIn("COPY absent FROM STDIN"))
                        .hasMessageContaining("does not exist");
                CopyIn copy = copies(connection).copyIn(COPY);
                copy.writeToCopy(new byte[] {'2', '\n'}, 0, 2);
                copy.cancelCopy();
            }
            Sql.run(connection, "INSERT INTO t VALUES (3)");
            assertThat(users(app)).containsExactly("nobody");
        }
    }

    @Test
    void unwrappingBeginsNoTransactionButGivesAnOpenOneTheContext() throws Exception {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            try (ChangeContext ignored = ChangeContext.with("user", "a")) {
                connection.unwrap(BaseConnection.class);
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                Sql.run(connection, "INSERT INTO t VALUES (1)");
            }
            try (ChangeContext ignored = ChangeContext.with("user", "b")) {
                new CopyManager(connection.unwrap(BaseConnection.class)).copyIn(COPY, new StringReader("2\n"));
            }
            connection.commit();
        }
        assertThat(users(app)).containsExactly("a", "b");
    }

    @Test
    void aPreparedStatementStillOutlivesAChangeOfItsResultType() throws Exception {
        TestApp app = startWithRoutines("select");
        try (ChangeContext ignored = ChangeContext.with("user", "a");
                Connection connection = app.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO t (id) VALUES (?) RETURNING *")) {
            for (int id = 1; id <= 8; id++) {
                if (id == 8) {
                    database.execute("ALTER TABLE t ADD COLUMN w text");
                }
                insert.setInt(1, id);
                assertThat(Sql.column(insert.executeQuery())).containsExactly(String.valueOf(id));
            }
        }
    }
}
