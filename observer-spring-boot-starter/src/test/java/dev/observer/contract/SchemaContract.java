package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What is heard across DDL, on every database. */
@OnDatabases({SQLITE, SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
public class SchemaContract extends ContractTest {

    @Override
    protected TestDatabase newDatabase() {
        return super.newDatabase().withMultipleStatements();
    }

    private static final String ACCOUNT = "CREATE TABLE account (id INTEGER PRIMARY KEY, secret TEXT, name TEXT)";
    private static final String HIDE = "observer.exclude-columns=account.secret";

    @Test
    void tellsOfDdlInOrderWithTheRows() {
        TestApp app = start();
        app.execute(
                "CREATE TABLE u (id INTEGER PRIMARY KEY, a TEXT, b TEXT)",
                "INSERT INTO u VALUES (1, 'a', 'b')",
                "ALTER TABLE u DROP COLUMN a",
                "ALTER TABLE u ADD COLUMN a TEXT",
                "INSERT INTO u VALUES (2, 'b', 'a')",
                "ALTER TABLE u RENAME TO w",
                "DELETE FROM w WHERE id = 1",
                "DROP TABLE w");

        assertThat(app.heard())
                .containsExactly(
                        "CREATED u [id, a, b]",
                        "INSERT u {id=1, a=a, b=b}",
                        "ALTERED u [id, b]",
                        "ALTERED u [id, b, a]",
                        "INSERT u {id=2, b=b, a=a}",
                        "RENAMED u w [id, b, a]",
                        "DELETE w {id=1, b=b, a=null}",
                        "DROPPED w []");
    }

    @Test
    void asksForARereadUnlessTheRowsAreCertainlyUnchanged() {
        TestApp app = startWithTable();
        app.execute(
                "ALTER TABLE t ADD COLUMN blank INTEGER",
                "ALTER TABLE t ADD COLUMN filled VARCHAR(9) DEFAULT 'x'",
                "ALTER TABLE t DROP COLUMN v",
                "CREATE INDEX by_blank ON t (blank)",
                "ALTER TABLE t RENAME TO u");

        List<SchemaChange> changes = app.events(SchemaChange.class);
        assertThat(changes).map(SchemaChange::requiresReread).containsExactly(false, true, true, false);
        assertThat(changes.get(0).columnsBefore()).containsExactly("id", "v");
        assertThat(changes.get(3).previousTable()).isEqualTo("t");
    }

    @Test
    void followsDdlOnAnotherPooledConnectionAndTellsOfItOnce() throws SQLException {
        TestApp app = startWithTable();
        try (Connection first = app.connect();
                Connection second = app.connect();
                PreparedStatement early = first.prepareStatement("INSERT INTO t (id) VALUES (?)")) {
            Sql.run(first, "INSERT INTO t VALUES (1, 'a')");
            Sql.run(second, "ALTER TABLE t DROP COLUMN v");
            early.setInt(1, 2);
            early.executeUpdate();
            Sql.run(second, "ALTER TABLE t RENAME COLUMN id TO code");
            Sql.column(first, "SELECT code FROM t");
            try (PreparedStatement late = first.prepareStatement("INSERT INTO t VALUES (3)")) {
                late.executeUpdate();
            }
        }

        assertThat(app.heard())
                .containsExactly(
                        "INSERT t {id=1, v=a}",
                        "ALTERED t [id]",
                        "INSERT t {id=2}",
                        "ALTERED t [code]",
                        "INSERT t {code=3}");
    }

    @Test
    void namesColumnsRightAfterAnotherClientsDdl() {
        TestApp app = startWithTable("observer.sqlite.other-writers=ignore", "observer.schema-check-interval=1h");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        database.execute("ALTER TABLE t RENAME COLUMN v TO w", "ALTER TABLE t ADD COLUMN n INTEGER");
        app.execute("INSERT INTO t VALUES (2, 'b', 7)");
        app.observer().refreshSchema();

        // A log has each statement, whereas a look at the catalog finds the two as one.
        assertThat(app.heard())
                .filteredOn(heard -> !heard.equals("ALTERED t [id, w]"))
                .containsExactlyInAnyOrder("INSERT t {id=1, v=a}", "ALTERED t [id, w, n]", "INSERT t {id=2, w=b, n=7}");
    }

    @Test
    void noticesAnotherClientsDdlWithoutAWrite() {
        TestApp app = startWithTable("observer.sqlite.other-writers=ignore", "observer.schema-check-interval=50ms");
        database.execute("ALTER TABLE t DROP COLUMN v");

        await().until(app::heard, List.of("ALTERED t [id]")::equals);
    }

    @Test
    void keepsColumnsRightWhileDdlRacesWithWriters() throws Exception {
        database.execute(
                "CREATE TABLE r (id INTEGER PRIMARY KEY, c0 VARCHAR(9) DEFAULT 'c0', c1 VARCHAR(9) DEFAULT 'c1')");
        // The triggers that capture other programs' rows on SQLite would refuse their DROP COLUMN.
        TestApp app = start("observer.sqlite.other-writers=report");
        Parallel.run(3, thread -> {
            for (int i = 0; i < (thread == 0 ? 20 : 200); i++) {
                if (thread == 0) {
                    database.execute(
                            "ALTER TABLE r DROP COLUMN c" + i,
                            "ALTER TABLE r ADD COLUMN c" + (i + 2) + " VARCHAR(9) DEFAULT 'c" + (i + 2) + "'");
                } else {
                    app.jdbc().update("INSERT INTO r (id) VALUES (?)", thread * 1000 + i);
                }
            }
        });

        assertThat(app.events(RowChange.class))
                .hasSize(400)
                .allSatisfy(change -> change.after()
                        .asMap()
                        .forEach((column, value) -> assertThat(value)
                                .isEqualTo(column.equals("id") ? change.key().get("id") : column)));
    }

    @Test
    void hearsAWriteThatFollowsDdlInOneString() throws SQLException {
        TestApp app = start();
        try (Connection connection = app.connect();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(
                    "CREATE TABLE u (v VARCHAR(9) DEFAULT ';'); /* ; */ INSERT INTO u VALUES (';'); -- the end;");
        }
        app.jdbc().batchUpdate("CREATE TABLE w (id INTEGER)", "INSERT INTO w VALUES (1)");

        assertThat(app.heard()).containsExactly("CREATED u [v]", "INSERT u {v=;}", "CREATED w [id]", "INSERT w {id=1}");
    }

    @Test
    void keepsAnExcludedColumnOutAfterItOrItsTableIsRenamed() {
        database.execute(ACCOUNT);
        TestApp app = start(HIDE);
        app.execute(
                "INSERT INTO account VALUES (1, 'hush', 'a')",
                "ALTER TABLE account RENAME COLUMN secret TO digest",
                "ALTER TABLE account RENAME TO member",
                "ALTER TABLE member RENAME COLUMN name TO nick",
                "ALTER TABLE member ADD COLUMN city TEXT",
                "INSERT INTO member VALUES (2, 'hush', 'b', 'c')");

        assertThat(app.heardRows())
                .containsExactly("INSERT account {id=1, name=a}", "INSERT member {id=2, nick=b, city=c}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE account RENAME COLUMN secret TO digest",
                "ALTER TABLE account RENAME COLUMN secret TO x; ALTER TABLE account RENAME COLUMN name TO secret; ALTER TABLE account RENAME COLUMN x TO name",
                "ALTER TABLE account RENAME COLUMN secret TO digest; ALTER TABLE account ADD COLUMN secret TEXT",
                "ALTER TABLE account RENAME COLUMN secret TO digest; ALTER TABLE account RENAME TO member"
            })
    void keepsAnExcludedColumnOutWhateverAnotherClientRenames(String ddl) {
        database.execute(ACCOUNT, "INSERT INTO account VALUES (1, 'hush', 'a')");
        TestApp app = start(HIDE);
        database.execute(ddl.split(";"));
        String update = "UPDATE " + (ddl.contains("member") ? "member" : "account") + " SET id = id + 1";
        app.execute(update);
        app.observer().refreshSchema();
        app.execute(update);

        assertThat(app.events(RowChange.class)).hasSize(2).map(TestApp::text).noneMatch(text -> text.contains("hush"));
    }

    @Test
    void refusesToStartWhenAnExcludedColumnNeverExisted() {
        database.execute(ACCOUNT);

        assertThatThrownBy(() -> start("observer.exclude-columns=account.secert"))
                .rootCause()
                .hasMessageContainingAll("observer.exclude-columns", "account.secert", "Did you mean \"secret\"?");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void warnsOfAMissingTableAndObservesItOnceItExists(CapturedOutput output) {
        database.execute("CREATE TABLE orders (id INTEGER)", "CREATE VIEW recent AS SELECT * FROM orders");
        TestApp app = start("observer.tables=ordres,recent");
        app.execute("CREATE TABLE ordres (id INTEGER)", "INSERT INTO ordres VALUES (1)");

        assertThat(output)
                .contains("observer.tables names \"ordres\", but schema \"" + database.defaultSchema()
                        + "\" has no such table. Did you mean \"orders\"?")
                .contains("\"recent\", which cannot be observed: it is a view");
        assertThat(app.heardRows()).containsExactly("INSERT ordres {id=1}");
    }
}
