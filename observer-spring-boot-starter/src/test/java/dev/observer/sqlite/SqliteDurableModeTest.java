package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.contract.DurableContract;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteConnection;

/** The log in the database file. */
class SqliteDurableModeTest extends DatabaseTest {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase().durable();
    }

    @Test
    void withoutADurableConsumerNothingIsStoredInTheFile() {
        startWithTable("observer.sqlite.durable=auto").execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(database.jdbc().queryForList("SELECT name FROM sqlite_master", String.class))
                .containsExactly("t");
    }

    @Test
    void processesHearEachOtherWhateverTheyObserveThemselves() {
        database.execute("CREATE TABLE other (id INTEGER PRIMARY KEY, secret TEXT)");
        TestApp one = startWithTable("observer.tables=t");
        TestApp two =
                start("observer.tables=other", "observer.sqlite.durable=auto", "observer.exclude-columns=other.secret");
        two.execute("INSERT INTO t VALUES (1, 'a')", "ALTER TABLE t ADD COLUMN w TEXT");
        one.execute("INSERT INTO other VALUES (1, 'hush')", "UPDATE t SET w = 'b'");

        assertThat(one.heard())
                .containsExactly(
                        "INSERT t {id=1, v=a}",
                        "ALTERED t [id, v, w]",
                        "UPDATE t {id=1, v=a, w=null} {id=1, v=a, w=b}");
        assertThat(two.heard()).containsExactly("INSERT other {id=1}");
        assertThat(database.jdbc()
                        .queryForObject(
                                "SELECT count(*) FROM observer_log WHERE instr(body, CAST('hush' AS BLOB))",
                                Integer.class))
                .isZero();
    }

    @Test
    void aRunningProcessJoinsALogThatAnotherMakes() {
        TestApp early = startWithTable("observer.sqlite.durable=auto");
        early.execute("INSERT INTO t VALUES (1, 'a')");
        TestApp late = start();
        early.execute("INSERT INTO t VALUES (2, 'b')");
        late.execute("INSERT INTO t VALUES (3, 'c')");
        assertThat(early.heard())
                .containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");
        assertThat(late.heard()).containsExactly("INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"WAL", "DELETE"})
    void cursorSavesAndPruningNeverMakeTheApplicationBusy(String journal) throws SQLException {
        database = closing(new SqliteDatabase("journal_mode=" + journal));
        DurableContract.Index index = new DurableContract.Index();
        TestApp app = startWithTable(
                index,
                "observer.log.retention=20ms",
                "observer.schema-check-interval=1h",
                "observer.poll-interval=1ms",
                "spring.datasource.hikari.maximum-pool-size=3",
                "test.record=false");
        // The pool is filled first. Opening a connection reads the file, which would fail a commit with no Observer
        // too.
        try (Connection first = app.connect();
                Connection second = app.connect();
                Connection third = app.connect()) {
            for (Connection connection : List.of(first, second, third)) {
                Sql.run(connection, "PRAGMA busy_timeout = 0");
            }
        }
        for (int id = 0; id < 600; id++) {
            app.transaction().executeWithoutResult(status -> {
                int rows = app.jdbc().queryForObject("SELECT count(*) FROM t", Integer.class);
                LockSupport.parkNanos(300_000);
                app.jdbc().update("INSERT INTO t VALUES (?, '')", rows);
            });
            LockSupport.parkNanos(300_000);
        }
        app.awaitDelivery();
        assertThat(index.events()).hasSize(600);
    }

    @Test
    void theLogLeavesChangesAndTheLastRowIdAlone() throws SQLException {
        try (Connection connection = startWithTable().connect()) {
            String query = "SELECT changes() || ' ' || last_insert_rowid()";
            Sql.run(connection, "INSERT INTO t VALUES (70, 'a'), (71, 'b'), (72, 'c')");
            assertThat(Sql.column(connection, query)).containsExactly("3 72");
            Sql.run(connection, "BEGIN", "DELETE FROM t WHERE id = 70", "UPDATE t SET v = '' WHERE 0", "COMMIT");
            assertThat(Sql.column(connection, query)).containsExactly("0 72");
        }
    }

    @Test
    void aCommitThatIsRefusedAndTriedAgainIsLoggedOnce() throws SQLException {
        database.execute("CREATE TABLE child (id INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED)");
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            Sql.run(connection, "BEGIN", "INSERT INTO child VALUES (1)");
            assertThatThrownBy(() -> Sql.run(connection, "COMMIT")).hasMessageContaining("FOREIGN KEY");
            Sql.run(connection, "INSERT INTO t VALUES (1, 'a')", "COMMIT");
            Sql.run(
                    connection,
                    "SAVEPOINT a",
                    "DELETE FROM child",
                    "SAVEPOINT b",
                    "SAVEPOINT c",
                    "DELETE FROM t",
                    "RELEASE c",
                    "ROLLBACK TO b",
                    "RELEASE a");
        }
        assertThat(app.heard()).containsExactly("INSERT child {id=1}", "INSERT t {id=1, v=a}", "DELETE child {id=1}");
    }

    @Test
    void aCommitPastTheWrapperAndADamagedEntryAreGaps() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            Sql.run(connection, "BEGIN", "INSERT INTO t VALUES (1, 'a')");
            Sql.run(connection.unwrap(SQLiteConnection.class), "COMMIT");
        }
        assertThat(app.heard()).containsExactly("MISSED t");
        database.execute("INSERT INTO observer_log SELECT max(tx) + 1, 0, 1, 0, x'0102' FROM observer_log");
        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).containsExactly("MISSED t", "INSERT t {id=2, v=b}");
    }

    @Test
    void writesToAnAttachedDatabaseAreLogged() {
        TestApp app = startWithTable(
                "observer.tables=*.*",
                "spring.datasource.hikari.connection-init-sql=ATTACH '" + ((SqliteDatabase) database).file("more.db")
                        + "' AS more");
        app.execute("CREATE TABLE more.m (id INTEGER PRIMARY KEY)", "INSERT INTO more.m VALUES (1)");
        assertThat(app.heard()).containsExactly("CREATED more.m [id]", "INSERT more.m {id=1}");
        assertThat(database.jdbc().queryForObject("SELECT count(*) FROM observer_log", Integer.class))
                .isEqualTo(2);
    }

    @Test
    void aDurableListenerWorksInMemory() {
        DurableContract.Index index = new DurableContract.Index();
        TestApp app =
                closing(new TestApp("jdbc:sqlite::memory:", index, "spring.datasource.hikari.maximum-pool-size=1"));
        app.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        assertThat(app.heard()).containsExactly("CREATED t [id]", "INSERT t {id=1}");
        assertThat(index.take()).containsExactly("INSERT t {id=1}");
    }

    @Test
    void refusesWhatCannotWorkAndHarmsNoTableThatHasOneOfItsNames() {
        assertThatThrownBy(() -> startWithTable(new DurableContract.Index(), "observer.sqlite.durable=never"))
                .hasStackTraceContaining("observer.sqlite.durable is \"never\"");
        database.execute("CREATE TABLE observer_log (line TEXT)", "INSERT INTO observer_log VALUES ('mine')");
        assertThatThrownBy(this::start).hasStackTraceContaining("Choose another prefix");
        assertThat(database.jdbc().queryForList("SELECT line FROM observer_log", String.class))
                .containsExactly("mine");
    }
}
