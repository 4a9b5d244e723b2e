package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeSet;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.util.ObjectUtils;

/** Each scenario must go alike on an observed database and on an unobserved twin. */
class SqliteInvisibilityTest extends DatabaseTest {

    private static final String[] SCHEMA = {
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
        "CREATE TABLE c (t REFERENCES t DEFERRABLE INITIALLY DEFERRED)"
    };

    private TestApp app;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20");
    }

    private interface Scenario {
        void play(Connection connection, Connection other, List<Object> seen) throws SQLException;
    }

    private void assertAlike(Scenario scenario) throws SQLException {
        TestDatabase twin = closing(newDatabase());
        twin.execute(SCHEMA);
        database.execute(SCHEMA);
        app = start();
        List<Object> expected = play(scenario, twin.connect(), twin);

        assertThat(play(scenario, app.connect(), database)).isEqualTo(expected);
    }

    private static List<Object> play(Scenario scenario, Connection connection, TestDatabase database)
            throws SQLException {
        List<Object> seen = new ArrayList<>();
        try (connection;
                Connection other = database.connect()) {
            scenario.play(connection, other, seen);
        }
        seen.add(database.jdbc().queryForList("SELECT * FROM t"));
        return seen;
    }

    private static String outcome(SqlCall<Object> call) {
        try {
            return ObjectUtils.nullSafeToString(call.call());
        } catch (SQLException failure) {
            return failure.getClass().getSimpleName() + " " + failure.getErrorCode() + " " + failure.getMessage();
        }
    }

    private static void note(Connection connection, List<Object> seen, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                seen.add(outcome(() -> sql.startsWith("SELECT") || sql.matches("PRAGMA \\w+")
                        ? Sql.column(connection, sql)
                        : statement.executeUpdate(sql)));
            }
        }
    }

    @Test
    void leavesCountsAndTheFileAlone() throws SQLException {
        assertAlike((connection, other, seen) -> note(
                connection,
                seen,
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) INSERT INTO t SELECT i, 'a' FROM n",
                "INSERT INTO t VALUES (1000 + changes(), 'b')",
                "UPDATE t SET v = 'c' WHERE id < 4; DELETE FROM t WHERE id BETWEEN 3 AND 500",
                "CREATE TABLE u (id)",
                "SELECT changes()",
                "SELECT last_insert_rowid()",
                "SELECT name FROM sqlite_schema",
                "PRAGMA schema_version"));
    }

    @Test
    void showsTheApplicationItsOwnPragmas() throws SQLException {
        assertAlike((connection, other, seen) -> note(
                connection,
                seen,
                "INSERT INTO t VALUES (1, 'a')",
                "PRAGMA recursive_triggers",
                "PRAGMA recursive_triggers = ON",
                "REPLACE INTO t VALUES (1, 'b')",
                "PRAGMA recursive_triggers",
                "PRAGMA query_only = ON",
                "DELETE FROM t",
                "PRAGMA query_only = OFF",
                "VACUUM",
                "PRAGMA foreign_keys = OFF",
                "PRAGMA foreign_keys"));
    }

    @Test
    void takesNoLockThatTheStatementWouldNotTake() throws SQLException {
        assertAlike((connection, other, seen) -> {
            Sql.run(other, "BEGIN IMMEDIATE");
            note(
                    connection,
                    seen,
                    "CREATE TABLE IF NOT EXISTS t (id)",
                    "DROP TABLE IF EXISTS absent",
                    "INSERT INTO absent VALUES (1)",
                    "INSERT INTO t VALUES (1, 'busy')",
                    "CREATE TEMP TABLE scratch (n)",
                    "INSERT INTO scratch VALUES (1)",
                    "SELECT n FROM scratch",
                    "DELETE FROM t");
        });
    }

    @Test
    void waitsForTheLockWithoutPinningASnapshot() throws SQLException {
        assertAlike((connection, other, seen) -> {
            connection.setAutoCommit(false);
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (2, 'b')")) {
                Sql.run(other, "INSERT INTO t VALUES (1, 'a')", "CREATE TABLE u (id)");
                seen.add(outcome(insert::executeUpdate));
            }
            connection.commit();
        });
    }

    @Test
    void failsADeferredForeignKeyAtTheSameMoment() throws SQLException {
        assertAlike((connection, other, seen) -> note(
                connection,
                seen,
                "INSERT INTO c VALUES (1)",
                "BEGIN",
                "INSERT INTO c VALUES (2)",
                "COMMIT",
                "INSERT INTO t VALUES (2, 'b')",
                "COMMIT"));

        assertThat(app.heard()).containsExactly("INSERT c {t=2}", "INSERT t {id=2, v=b}");
    }

    @Test
    void commitsEachEntryOfAnAutoCommitBatchByItself() throws SQLException {
        assertAlike((connection, other, seen) -> {
            try (PreparedStatement insert = connection.prepareStatement("INSERT OR ROLLBACK INTO t VALUES (?, 'p')");
                    Statement texts = connection.createStatement()) {
                for (List<Integer> ids : List.of(List.of(1, 2, 1, 3), List.of(4, 5))) {
                    for (int id : ids) {
                        insert.setInt(1, id);
                        insert.addBatch();
                    }
                    seen.add(outcome(insert::executeBatch));
                }
                texts.addBatch("DELETE FROM t WHERE id = 5");
                texts.addBatch("INSERT INTO t VALUES (1, 'duplicate')");
                seen.add(outcome(texts::executeBatch));
            }
        });

        assertThat(app.events(ChangeSet.class)).hasSize(5);
    }

    @Test
    void commitsAWriteWithReturningWhenItsResultsEnd() throws SQLException {
        assertAlike((connection, other, seen) -> {
            Statement statement = connection.createStatement();
            ResultSet rows = statement.executeQuery("INSERT INTO t (id) VALUES (1), (2) RETURNING id");
            rows.next();
            seen.add(Sql.column(other, "SELECT id FROM t"));
            rows.close();
            seen.add(Sql.column(other, "SELECT id FROM t"));
            statement.execute("DELETE FROM t WHERE id = 9 RETURNING id");
            note(other, seen, "UPDATE t SET v = 'free' WHERE id = 0");
            statement.execute("INSERT INTO t (id) VALUES (3), (4) RETURNING id");
        });

        assertThat(app.heard()).hasSize(4);
    }

    @Test
    void abortsNoQueryThatIsOpenAtTheFirstWrite() throws SQLException {
        assertAlike((connection, other, seen) -> {
            Sql.run(other, "INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (1)");
            try (Statement query = connection.createStatement();
                    ResultSet rows = query.executeQuery("SELECT id FROM t UNION ALL SELECT t FROM c")) {
                while (rows.next()) {
                    note(connection, seen, "UPDATE t SET v = v || 'x'", "REPLACE INTO t VALUES (1, 'r')");
                }
            }
        });
    }
}
