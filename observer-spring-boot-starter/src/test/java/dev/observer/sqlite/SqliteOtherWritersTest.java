package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.Sqlite3;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes by the {@code sqlite3} program, with nothing stored in the file. */
@Tag("sqlite3")
class SqliteOtherWritersTest extends DatabaseTest {

    private static final String OFTEN = "observer.schema-check-interval=5ms";
    private static final String NEVER = "observer.schema-check-interval=1h";

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    private TestApp startOn(String options, Object... settings) {
        database = closing(new SqliteDatabase("busy_timeout=20000&" + options));
        return startWithTable(settings);
    }

    @Test
    void aWriteGivesAGapByItselfAndAReadNone() {
        TestApp app = startWithTable(OFTEN);
        Sqlite3.run(database, "SELECT * FROM t");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");

        Sqlite3.run(database, "DELETE FROM t");

        TestApp.eventually(() -> assertThat(app.heard()).containsExactly("MISSED t"));
        assertThat(Sqlite3.run(database, "SELECT name FROM sqlite_master")).isEqualTo("t");
    }

    @Test
    void ignoreGivesNothing() {
        TestApp app = startWithTable("observer.sqlite.other-writers=ignore");
        Sqlite3.run(database, "INSERT INTO t VALUES (1, 'a')");
        app.execute("DELETE FROM t");

        assertThat(app.heard()).containsExactly("DELETE t {id=1, v=a}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"journal_mode=WAL", "journal_mode=DELETE"})
    void aGapPrecedesOurNextChangeWhileTheProgramRacesOurWriters(String options) throws Exception {
        TestApp app = startOn(options, NEVER);
        app.execute("INSERT INTO t VALUES (1, '0')", "CREATE TABLE theirs (n)", "INSERT INTO theirs VALUES (0)");
        app.heard();
        AtomicBoolean over = new AtomicBoolean();
        Parallel.run(4, TestApp.TIMEOUT, thread -> {
            try {
                for (int round = 0; thread == 0 && round < 8; round++) {
                    Sqlite3.run(
                            database,
                            Collections.nCopies(10, "UPDATE theirs SET n = n + 1")
                                    .toArray(String[]::new));
                }
            } finally {
                over.compareAndSet(false, thread == 0);
            }
            while (!over.get()) {
                app.jdbc().update("UPDATE t SET v = (SELECT n FROM theirs)");
                LockSupport.parkNanos(2_000_000);
            }
        });
        app.jdbc().update("UPDATE t SET v = (SELECT n FROM theirs)");

        // Each change of ours shows whether the program has written since the last.
        boolean warned = false;
        int moves = 0;
        for (DatabaseEvent event : app.events()) {
            if (event instanceof RowChange change) {
                boolean moved = !change.before().get("v").equals(change.after().get("v"));
                assertThat(warned || !moved).as(TestApp.text(change)).isTrue();
                moves += moved ? 1 : 0;
                warned = false;
            }
            warned |= event instanceof ChangesMissed;
        }
        assertThat(moves).isPositive();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"journal_mode=WAL", "journal_mode=DELETE", "journal_mode=DELETE&transaction_mode=EXCLUSIVE"})
    void ourContendingWritersRaiseNoAlarm(String options) throws Exception {
        TestApp app = startOn(options, OFTEN);
        Parallel.run(4, TestApp.TIMEOUT, thread -> {
            for (int i = 0; i < 60; i++) {
                int id = thread * 1000 + i;
                app.jdbc().update("INSERT INTO t VALUES (?, 'a')", id);
                app.transaction().executeWithoutResult(status -> {
                    app.jdbc().update("DELETE FROM t WHERE id = ?", id);
                    if (id % 3 == 0) {
                        status.setRollbackOnly();
                    }
                });
                if (i % 20 == 0) {
                    app.execute(thread % 2 == 0 ? "PRAGMA user_version = " + id : "ANALYZE");
                }
            }
        });
        assertThat(app.events(ChangesMissed.class)).isEmpty();

        Sqlite3.run(database, "INSERT INTO t VALUES (-1, 'b')");
        app.transaction().executeWithoutResult(status -> app.jdbc().update("DELETE FROM t WHERE id = -1"));
        assertThat(app.heard()).containsExactly("MISSED t", "DELETE t {id=-1, v=b}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"journal_mode=WAL", "journal_mode=DELETE"})
    void ourOwnMaintenanceRaisesNoAlarmAndHidesNoWrite(String options) throws SQLException {
        TestApp app = startOn(options, NEVER);
        String spill =
                "WITH RECURSIVE n(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 60) INSERT INTO t SELECT i, zeroblob(100000) FROM n";
        List<List<String>> chores = List.of(
                List.of("PRAGMA auto_vacuum = INCREMENTAL", "VACUUM"),
                List.of("PRAGMA wal_checkpoint(TRUNCATE)"),
                List.of("PRAGMA wal_checkpoint", "BEGIN", spill, "ROLLBACK"),
                List.of("BEGIN", "PRAGMA user_version = 7", "COMMIT"),
                List.of("BEGIN EXCLUSIVE", "PRAGMA user_version = 8", "DELETE FROM t WHERE 0", "COMMIT"),
                List.of("PRAGMA incremental_vacuum", "PRAGMA optimize", "REINDEX", "ANALYZE"));
        try (Connection one = app.connect();
                Connection two = app.connect()) {
            for (List<String> chore : chores) {
                Sql.run(one, chore.toArray(String[]::new));
                Sql.run(two, "INSERT INTO t VALUES (1, 'a')");
                assertThat(app.heard()).as(chore.toString()).containsExactly("INSERT t {id=1, v=a}");

                Sqlite3.run(database, "UPDATE t SET v = 'b'");
                Sql.run(one, chore.toArray(String[]::new));
                Sql.run(two, "DELETE FROM t");
                assertThat(app.heard()).as(chore.toString()).containsExactly("MISSED t", "DELETE t {id=1, v=b}");
            }
        }
    }

    @Test
    void theMonitorStandsInTheWayOfNoChangeOfMode() throws SQLException {
        TestApp app = startWithTable(OFTEN, "spring.datasource.hikari.maximum-pool-size=1");
        try (Connection connection = app.connect()) {
            Sql.run(connection, "INSERT INTO t VALUES (1, 'a')");
            assertThat(Sql.column(connection, "PRAGMA journal_mode = DELETE")).containsExactly("delete");
            Sql.run(
                    connection,
                    "PRAGMA journal_mode = WAL",
                    "DELETE FROM t",
                    "PRAGMA locking_mode = EXCLUSIVE",
                    "INSERT INTO t VALUES (2, 'b')");
        }

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}", "INSERT t {id=2, v=b}");
    }

    @Test
    void looksAfterACommitPinNoSnapshotOnTheNextTransaction() throws SQLException {
        TestApp app = startWithTable(NEVER);
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            Sql.run(connection, "INSERT INTO t VALUES (1, 'a')");
            connection.commit();
            Sqlite3.run(database, "INSERT INTO t VALUES (2, 'b')");
            Sql.run(connection, "DELETE FROM t");
            connection.rollback();
        }

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED t");
        assertThat(Sqlite3.run(database, "SELECT count(*) FROM t")).isEqualTo("2");
    }
}
