package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseEvent;
import dev.observer.SchemaChange;
import dev.observer.support.IndexListener;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What an administrator's tools do to a server that stays as it is. */
class MysqlRoutineTest extends MysqlTest {

    private void asStatements(String... statements) {
        mysql().admin()
                .batchUpdate(Stream.concat(Stream.of("SET binlog_format = STATEMENT"), Stream.of(statements))
                        .toArray(String[]::new));
    }

    @Test
    void aWriteInStatementFormatIsAGapOnlyInWhatItMayHaveChanged() {
        String tools = closing(new MysqlDatabase()).name();
        database.execute(
                "CREATE TABLE u (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE loud (id INT)",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
                TABLE,
                "CREATE VIEW w AS SELECT * FROM t");
        mysql().admin()
                .batchUpdate(
                        "CREATE TABLE " + tools + ".sums (n BIGINT)",
                        "CREATE TRIGGER copy AFTER INSERT ON loud FOR EACH ROW BEGIN SET @n = 1; REPLACE INTO t VALUES (NEW.id, ''); END");
        TestApp app = start("observer.tables=t,child");

        asStatements(
                "REPLACE INTO " + tools
                        + ".sums (n) SELECT bit_xor(crc32(replace(v, 'a', ''))) FROM t FORCE INDEX (`PRIMARY`) /*checksum*/",
                "INSERT INTO u SELECT count(*), 0 FROM w ON DUPLICATE KEY UPDATE n = 1",
                "UPDATE u AS a JOIN t b ON a.id = b.id SET a.n = length(b.v)",
                "DELETE a FROM t, u a WHERE a.id = t.id",
                "DELETE FROM u WHERE id IN (SELECT id FROM t)",
                "DELETE FROM loud",
                "INSERT INTO parent VALUES (1)",
                "CREATE TABLE staging (id INT)",
                "INSERT INTO staging SELECT id FROM t",
                "DROP TABLE staging",
                "CREATE TRIGGER brief AFTER INSERT ON u FOR EACH ROW SET @n = 1",
                "DROP TRIGGER brief");
        assertThat(app.heard()).isEmpty();

        Map.of(
                        "INSERT LOW_PRIORITY IGNORE `t` VALUES (1, '')", "t",
                        "UPDATE u a JOIN t AS b SET b.v = 'x'", "t",
                        "DELETE FROM b USING u JOIN t b", "t",
                        "INSERT INTO loud VALUES (2)", "t",
                        "UPDATE w SET v = 'y'", "t",
                        "DELETE FROM parent", "child")
                .forEach((statement, table) -> {
                    asStatements(statement);
                    assertThat(app.heard()).as(statement).containsExactly("MISSED " + table);
                });

        mysql().admin().execute("CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 9; END");
        asStatements("INSERT INTO u VALUES (f(), 0)");
        assertThat(app.heard()).singleElement().asString().matches("MISSED.*t");
    }

    @Test
    void aTriggerThatHasBeenDroppedSinceStillGivesItsGap() {
        database.execute("CREATE TABLE loud (id INT)");
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        asStatements(
                "CREATE TRIGGER copy AFTER INSERT ON loud FOR EACH ROW INSERT INTO t VALUES (NEW.id, '')",
                "INSERT INTO loud VALUES (1)",
                "DROP TRIGGER copy");

        start(index);

        index.expect("MISSED t");
    }

    @Test
    void anOnlineSchemaChangeShowsOnlyAsItsCutOver() {
        SqliteDatabase target = closing(new SqliteDatabase());
        target.execute(TABLE);
        TestApp app = startWithTable(
                "observer.tables=*", "observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=*");
        int id = 0;

        for (List<String> names : List.of(List.of("_t_gho", "_t_20270102120000_del"), List.of("__t_new", "_t_old"))) {
            String copy = names.get(0);
            database.execute(
                    "CREATE TABLE _t_ghc (hint TEXT)",
                    "INSERT INTO _t_ghc VALUES ('heartbeat')",
                    "CREATE TABLE " + copy + " LIKE t",
                    "INSERT INTO t VALUES (" + ++id + ", 'old')",
                    "INSERT INTO " + copy + " SELECT id, 'new' FROM t");
            assertThat(app.heard()).containsExactly("INSERT t {id=" + id + ", v=old}");
            database.execute(
                    "RENAME TABLE t TO " + names.get(1) + ", " + copy + " TO t", "DROP TABLE _t_ghc, " + names.get(1));

            List<DatabaseEvent> events = app.events();
            assertThat(events)
                    .hasSize(2)
                    .allMatch(event -> event instanceof SchemaChange change && change.requiresReread());
            app.heard();
            int rows = id;
            TestApp.eventually(() -> assertThat(target.jdbc().queryForList("SELECT v FROM t", String.class))
                    .hasSize(rows)
                    .containsOnly("new"));
        }
    }

    @Test
    void aWorkingTableIsObservedByItsNameAndKeepsWildcardExclusions() {
        database.execute("CREATE TABLE _t_old (id INT, secret INT)");
        TestApp app = start("observer.tables=_t_old", "observer.exclude-columns=*.secret");

        app.execute("INSERT INTO _t_old VALUES (1, 2)");

        assertThat(app.heard()).containsExactly("INSERT _t_old {id=1}");
    }

    @Test
    void namesakesOfObserversTablesAreObservedOrRefused() {
        String other = closing(new MysqlDatabase(MysqlServer.shared(), mysql().name() + "x_observer"))
                .name();
        mysql().admin().batchUpdate("GRANT ALL ON " + other + ".* TO " + mysql().name());
        List<String> tables = List.of("observer_log", "marker", other + ".observer_log", other + ".observer$outbox");
        tables.forEach(table -> database.execute("CREATE TABLE " + table + " (id INT)"));

        try (TestApp app = start("observer.tables=*.*")) {
            tables.forEach(table -> app.execute("INSERT INTO " + table + " VALUES (1)"));
            assertThat(app.heard()).hasSize(tables.size()).allMatch(text -> text.endsWith("{id=1}"));
        }

        database.execute("CREATE TABLE observer$outbox (id INT)");
        assertThatThrownBy(() -> start("observer.tables=*"))
                .hasStackTraceContaining("observer$outbox cannot be observed");
    }

    @Test
    void aRollbackPassesOverUnobservedRowsAndManySavepoints() {
        database.execute("CREATE TABLE u (id INT)", "CREATE TABLE plain (id INT) ENGINE = MyISAM");
        TestApp app = startWithTable("observer.tables=t");
        String savepoints = IntStream.range(0, 10_100)
                .mapToObj(i -> "SAVEPOINT s" + i + "; RELEASE SAVEPOINT s" + i + ";")
                .collect(Collectors.joining());

        // Only a transaction that has written to a table without transactions has its rollback logged.
        new JdbcTemplate(new DriverManagerDataSource(database.url() + "&allowMultiQueries=true"))
                .execute("BEGIN; INSERT INTO t VALUES (1, 'kept'); SAVEPOINT a; INSERT INTO u VALUES (1);" + savepoints
                        + "INSERT INTO t VALUES (2, 'undone'); INSERT INTO plain VALUES (1); ROLLBACK TO a;"
                        + "INSERT INTO u VALUES (2); INSERT INTO t VALUES (3, 'kept'); COMMIT");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=kept}", "INSERT t {id=3, v=kept}");
    }
}
