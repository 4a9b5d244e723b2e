package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Writes by the {@code sqlite3} program in durable mode, where triggers in the file report or capture them. */
@Tag("sqlite3")
class SqliteStoredTriggersTest extends DatabaseTest {

    private static final String CAPTURE = "observer.sqlite.other-writers=capture";
    private static final String REPORT = "observer.sqlite.other-writers=report";
    private static final String OFTEN = "observer.schema-check-interval=20ms";
    private static final String NEVER = "observer.schema-check-interval=1h";
    private static final String STORED =
            "SELECT count(*) FROM sqlite_master WHERE name GLOB 'observer$written*' OR name = 'observer$staged'";

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000").durable();
    }

    @Test
    void reportNamesTheTablesWrittenAndLetsOtherToolsChangeThem() {
        database.execute("CREATE TABLE u (id INTEGER PRIMARY KEY, v TEXT)");
        TestApp app = startWithTable(REPORT, NEVER);
        assertThat(app.jdbc().update("INSERT INTO t VALUES (1, 'a')")).isOne();
        Sqlite3.run(database, "INSERT INTO u VALUES (1, 'a')");
        app.execute("DELETE FROM t");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED u", "DELETE t {id=1, v=a}");

        Sqlite3.run(database, "ALTER TABLE u DROP COLUMN v", "DROP TRIGGER \"observer$written_2_after_insert\"");
        app.execute("DELETE FROM u");
        assertThat(app.heard()).containsExactly("MISSED t", "ALTERED u [id]", "DELETE u {id=1}");

        Sqlite3.run(database, "INSERT INTO t VALUES (2, 'b')");
        app.execute("INSERT INTO u VALUES (2)");
        assertThat(app.heard()).containsExactly("MISSED t", "INSERT u {id=2}");
    }

    static class Rows {
        final List<String> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "rows")
        void on(RowChange change) {
            heard.add(TestApp.text(change));
        }
    }

    @Test
    void aWriteWhileItWasDownWarnsADurableListenerAndDegradesHealthUntilItIsRetried() {
        Rows rows = new Rows();
        startWithTable(rows, REPORT).close();
        Sqlite3.run(database, "INSERT INTO t VALUES (1, 'a')");

        TestApp app = start(rows, REPORT);
        app.execute("INSERT INTO t VALUES (2, 'b')");
        app.awaitDelivery();

        assertThat(rows.heard).containsExactly("INSERT t {id=2, v=b}");
        app.awaitState("rows", DurableConsumers.State.ACTIVE, "another program has written");
        assertThat(health(app)).isEqualTo("DEGRADED");
        app.execute("DELETE FROM t WHERE id = 2");
        app.awaitDelivery();
        assertThat(health(app)).isEqualTo("DEGRADED");

        app.consumers().retry("rows");

        TestApp.eventually(() -> assertThat(health(app)).isEqualTo("UP"));
        assertThat(app.status("rows").reason()).isNull();
    }

    private static String health(TestApp app) {
        return app.bean(HealthIndicator.class).health().getStatus().getCode();
    }

    @Test
    void captureGivesRowsToLiveAndDurableListenersAndAGapForWhatReplaceDeletes() {
        Rows rows = new Rows();
        TestApp app = startWithTable(rows, OFTEN, "observer.sqlite.durable=auto");
        Sqlite3.run(
                database,
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT OR IGNORE INTO t VALUES (1, 'x')",
                "INSERT INTO t VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET v = 'b'",
                "BEGIN",
                "DELETE FROM t",
                "ROLLBACK");
        assertThat(app.jdbc().update("UPDATE t SET v = 'c'")).isOne();
        Sqlite3.run(database, "DELETE FROM t");

        List<String> expected = List.of(
                "INSERT t {id=1, v=a}",
                "UPDATE t {id=1, v=a} {id=1, v=b}",
                "UPDATE t {id=1, v=b} {id=1, v=c}",
                "DELETE t {id=1, v=c}");
        TestApp.eventually(() -> assertThat(rows.heard).isEqualTo(expected));
        assertThat(app.heard()).isEqualTo(expected);

        Sqlite3.run(database, "BEGIN", "INSERT INTO t VALUES (2, 'a')", "REPLACE INTO t VALUES (2, 'b')", "COMMIT");
        app.execute("DELETE FROM t WHERE 0");
        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=a}", "INSERT t {id=2, v=b}", "MISSED t");
    }

    @Test
    void captureFollowsOurDdlAndGivesAGapForAnothers() throws SQLException {
        TestApp app = startWithTable(CAPTURE, NEVER, "observer.exclude-columns=t.v");
        Sqlite3.run(database, "INSERT INTO t VALUES (1, 'hush')");
        assertThat(Sqlite3.run(database, "SELECT count(*) FROM \"observer$staged\" WHERE 'hush' IN (v0, v1)"))
                .isEqualTo("0");
        try (Connection connection = app.connect()) {
            Sql.run(
                    connection,
                    "BEGIN",
                    "ALTER TABLE t ADD COLUMN w TEXT",
                    "ALTER TABLE t ADD COLUMN x TEXT",
                    "COMMIT",
                    "BEGIN",
                    "ALTER TABLE t DROP COLUMN x");
            assertThatThrownBy(() -> Sql.run(connection, "ALTER TABLE t DROP COLUMN id"))
                    .isInstanceOf(SQLException.class);
            Sql.run(
                    connection,
                    "CREATE TRIGGER stamp AFTER INSERT ON t BEGIN UPDATE t SET w = 's' WHERE id = NEW.id; END",
                    "COMMIT");
            assertThatThrownBy(() -> Sql.run(connection, "ALTER TABLE t DROP COLUMN id"))
                    .isInstanceOf(SQLException.class);
        }
        Sqlite3.run(database, "INSERT INTO t (id) VALUES (2)");
        app.execute("DELETE FROM t WHERE 0");
        assertThat(app.heard())
                .containsExactly(
                        "INSERT t {id=1}",
                        "ALTERED t [id, w]",
                        "ALTERED t [id, w, x]",
                        "ALTERED t [id, w]",
                        "INSERT t {id=2, w=null}",
                        "UPDATE t {id=2, w=null} {id=2, w=s}");

        Sqlite3.run(database, "ALTER TABLE t RENAME COLUMN w TO y", "DELETE FROM t WHERE id = 1");
        app.execute("DELETE FROM t WHERE 0");
        Sqlite3.run(database, "DELETE FROM t");
        app.execute("DELETE FROM t WHERE 0");
        assertThat(app.heard()).containsExactly("MISSED t", "ALTERED t [id, y]", "DELETE t {id=2, y=s}");
    }

    @Test
    void captureGivesAGapWhenAnotherToolMakesTheSameTriggerAnew() {
        String stamp = "CREATE TRIGGER stamp AFTER INSERT ON t BEGIN UPDATE t SET v = 's' WHERE id = NEW.id; END";
        TestApp app = startWithTable(CAPTURE, NEVER);
        app.execute(stamp);
        app.heard();
        Sqlite3.run(database, "DROP TRIGGER stamp", stamp, "INSERT INTO t VALUES (1, 'a')");
        app.execute("DELETE FROM t WHERE 0");
        assertThat(app.heard()).containsExactly("MISSED t", "ALTERED t [id, v]");

        app.execute("DROP TRIGGER stamp", stamp);
        Sqlite3.run(database, "INSERT INTO t VALUES (2, 'a')");
        app.execute("DELETE FROM t WHERE 0");
        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=a}", "UPDATE t {id=2, v=a} {id=2, v=s}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"WAL", "DELETE"})
    void captureKeepsTheOrderWhileTheProgramRacesOurWriters(String journal) throws Exception {
        database = closing(new SqliteDatabase("busy_timeout=20000&journal_mode=" + journal));
        TestApp app = startWithTable(CAPTURE, OFTEN);
        app.execute("INSERT INTO t VALUES (1, 0)");
        app.heard();
        String increment = "UPDATE t SET v = v + 1";
        Parallel.run(3, TestApp.TIMEOUT, thread -> {
            for (int round = 0; round < 5; round++) {
                if (thread == 0) {
                    Sqlite3.run(database, Collections.nCopies(10, increment).toArray(String[]::new));
                } else {
                    IntStream.range(0, 10).forEach(i -> app.jdbc().update(increment));
                }
            }
        });
        app.execute(increment);

        assertThat(app.heard())
                .isEqualTo(IntStream.range(0, 151)
                        .mapToObj(n -> "UPDATE t {id=1, v=" + n + "} {id=1, v=" + (n + 1) + "}")
                        .toList());
    }

    @Test
    void theLastProcessToStartDecidesWhatIsStored() {
        TestApp first = startWithTable(CAPTURE, NEVER);
        TestApp second = start("observer.sqlite.other-writers=ignore");
        second.execute("INSERT INTO t VALUES (1, 'a')");
        first.execute("DELETE FROM t");

        assertThat(first.heard()).containsExactly("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}");
        assertThat(Sqlite3.run(database, STORED)).isEqualTo("0");
    }

    @Test
    void aProcessThatKeepsOutOfTheLogIsAnotherProgramAndKeepsItsCounts() {
        TestApp durable = startWithTable(NEVER);
        assertThat(start("observer.sqlite.durable=never").jdbc().update("INSERT INTO t VALUES (1, 'a')"))
                .isOne();
        durable.execute("DELETE FROM t");

        assertThat(durable.heard()).containsExactly("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}");
    }

    @Test
    void awaitDeliveryCoversWhatTheProgramHasCommitted() {
        Rows rows = new Rows();
        TestApp app = startWithTable(rows, NEVER);
        for (int round = 1; round <= 3; round++) {
            Sqlite3.run(database, "INSERT INTO t (v) SELECT 'a' FROM " + database.numbers(200));
            app.awaitDelivery();
            assertThat(rows.heard).hasSize(200 * round);
        }
    }

    @Test
    void theErrorOfAnotherToolsDropColumnGivesARemedyThatWorks() {
        TestApp app = startWithTable(NEVER);
        assertThatThrownBy(() -> database.execute("ALTER TABLE t DROP COLUMN v"))
                .hasMessageContaining("do so through the application, or first drop the triggers observer$written_1_*");

        database.jdbc()
                .queryForList("SELECT name FROM sqlite_master WHERE name GLOB 'observer$written_1_*'", String.class)
                .forEach(trigger -> database.execute("DROP TRIGGER " + database.quote(trigger)));
        database.execute("ALTER TABLE t DROP COLUMN v");
        assertThat(app.heard()).containsExactly("MISSED t", "ALTERED t [id]");

        Sqlite3.run(database, "INSERT INTO t VALUES (1)");
        assertThat(app.heard()).containsExactly("INSERT t {id=1}");
    }

    @Test
    void captureNeedsTheLog() {
        assertThatThrownBy(() -> startWithTable(CAPTURE, "observer.sqlite.durable=never"))
                .hasStackTraceContaining("other-writers is \"capture\"");
    }
}
