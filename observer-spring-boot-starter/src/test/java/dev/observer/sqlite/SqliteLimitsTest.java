package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.contract.DurableContract;
import dev.observer.internal.sqlite.driver.RowSize;
import dev.observer.setup.ObservedDatabase;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.sqlite.SQLiteException;

/** Observer at the edges of the heap, the file and the application's life. */
class SqliteLimitsTest extends DatabaseTest {

    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    /** What the statements give, and the rows that they leave. */
    private static List<Object> outcomes(JdbcTemplate jdbc, String... statements) {
        List<Object> seen = new ArrayList<>();
        for (String statement : statements) {
            seen.add(jdbc.update(statement));
        }
        seen.add(jdbc.queryForList("SELECT id, length(v) FROM t"));
        return seen;
    }

    @Test
    @Tag("slow")
    void aRowPastTheLimitIsWrittenAsOnATwinAndGivesAGap() {
        String[] statements = {
            "INSERT INTO t VALUES (1, 'a'), (2, zeroblob(" + (RowSize.LIMIT + 1) + ")), (3, 'c')",
            "DELETE FROM t WHERE id = 2"
        };
        TestDatabase twin = closing(newDatabase());
        twin.execute(TABLE);
        TestApp app = startWithTable("observer.sqlite.durable=always");

        assertThat(outcomes(app.jdbc(), statements)).isEqualTo(outcomes(twin.jdbc(), statements));

        List<DatabaseEvent> events = app.events();
        assertThat(events)
                .filteredOn(event -> !(event instanceof ChangeSet))
                .map(TestApp::text)
                .containsExactly("INSERT t {id=1, v=a}", "MISSED t", "INSERT t {id=3, v=c}", "MISSED t");
        assertThat(events)
                .filteredOn(ChangesMissed.class::isInstance)
                .allMatch(gap -> gap.toString().contains((RowSize.LIMIT >> 20) + " MB"));
    }

    static class Copy {
        @ChangeListener(tables = "t", durable = "copy", snapshot = true)
        void on(RowChange change) {}
    }

    @Test
    @Tag("slow")
    void aSnapshotPausesAtARowPastTheLimitUntilItHasGone() {
        database.execute(TABLE, "INSERT INTO t VALUES (1, zeroblob(" + (RowSize.LIMIT + 1) + "))");
        TestApp app = start(Copy.class, "observer.schema-check-interval=500ms");
        app.awaitState("copy", DurableConsumers.State.PAUSED, "is larger than");

        app.execute("DELETE FROM t");

        app.awaitState("copy", DurableConsumers.State.ACTIVE);
    }

    @Test
    void aFullFileTakesTheDeletesThatItsTwinTakes() {
        String rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)"
                + " INSERT INTO t SELECT i, hex(randomblob(450)) FROM n";
        TestDatabase twin = closing(newDatabase());
        twin.execute(TABLE, rows);
        database.execute(TABLE, rows);
        TestApp app = start("observer.sqlite.durable=always", "spring.datasource.hikari.maximum-pool-size=1");
        app.jdbc().queryForList("PRAGMA max_page_count = 1");
        // One row in four frees no page, so at last not even a gap has room.
        String[] deletes = Stream.concat(
                        IntStream.range(1, 70).mapToObj(i -> "DELETE FROM t WHERE id = " + i * 4),
                        Stream.of("DELETE FROM t WHERE id > 2"))
                .toArray(String[]::new);

        assertThat(outcomes(app.jdbc(), deletes)).isEqualTo(outcomes(twin.jdbc(), deletes));

        assertThat(app.heard()).contains("MISSED t");
        app.execute("INSERT INTO t VALUES (3, 'c')");
        assertThat(app.heard()).containsExactly("INSERT t {id=3, v=c}");
    }

    @Test
    void cursorSavesLeaveABusyProcessAlone() throws SQLException {
        DurableContract.Index index = new DurableContract.Index();
        startWithTable(index, "observer.poll-interval=10ms").awaitDelivery();
        TestApp other = start("observer.poll-interval=1h");
        other.execute("INSERT INTO t VALUES (-1, '')");
        int busy = 0;
        for (int id = 0; id < 60; id++) {
            try (Connection connection = other.connect()) {
                connection.setAutoCommit(false);
                Sql.column(connection, "SELECT count(*) FROM t");
                LockSupport.parkNanos(20_000_000);
                Sql.run(connection, "INSERT INTO t VALUES (" + id + ", '')");
                connection.commit();
            } catch (SQLiteException refused) {
                busy++;
            }
        }

        assertThat(busy).isLessThanOrEqualTo(2);
        TestApp.eventually(() -> assertThat(
                        other.status(other.consumers().list().get(0).name()).lag())
                .isZero());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingLeavesThePoolsConnectionsAsTheyWere(boolean autoCommit) throws SQLException {
        database.execute(TABLE);
        HikariDataSource pool = closing(new HikariDataSource());
        pool.setJdbcUrl(database.url());
        pool.setMaximumPoolSize(2);
        pool.setAutoCommit(autoCommit);
        ObservedDatabase observed = ObservedDatabase.of(pool).tables("t").start();
        try (Connection held = observed.dataSource().getConnection()) {
            try (Connection returned = observed.dataSource().getConnection()) {
                returned.setAutoCommit(true);
                Sql.run(returned, "INSERT INTO t VALUES (1, 'a')");
            }
            held.setAutoCommit(true);
            Sql.run(held, "INSERT INTO t VALUES (2, 'b')");
            observed.close();
        }

        try (Connection one = pool.getConnection();
                Connection two = pool.getConnection()) {
            for (Connection connection : List.of(one, two)) {
                assertThat(Sql.column(connection, "SELECT name FROM sqlite_temp_master"))
                        .isEmpty();
                assertThat(Sql.column(connection, "PRAGMA recursive_triggers"))
                        .map(String::valueOf)
                        .containsExactly("0");
            }
            Sql.run(one, "ALTER TABLE t DROP COLUMN v");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void stopsAndStartsWhileThePoolIsSuspended(boolean durable) throws SQLException {
        String suspension = "spring.datasource.hikari.allow-pool-suspension=true";
        TestApp app = durable ? startWithTable(suspension, new DurableContract.Index()) : startWithTable(suspension);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        HikariPoolMXBean pool =
                app.bean(DataSource.class).unwrap(HikariDataSource.class).getHikariPoolMXBean();

        pool.suspendPool();
        pool.softEvictConnections();
        app.context().stop();
        app.context().start();
        pool.resumePool();

        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
    }
}
