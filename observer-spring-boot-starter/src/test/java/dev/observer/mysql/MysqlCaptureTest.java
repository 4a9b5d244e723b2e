package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.observer.ChangeContext;
import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.repository.StampingRepositories;
import dev.observer.support.Ear;
import dev.observer.support.IndexListener;
import dev.observer.support.Jvm;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What is particular to the binary log, on a server that stays as it is. */
class MysqlCaptureTest extends MysqlTest {

    @Test
    void hearsUpsertsReplacesTruncationAndColumnsThatAQueryLeavesOut() {
        database.execute("CREATE TABLE p (id INT PRIMARY KEY, u INT UNIQUE, quiet INT DEFAULT 7 INVISIBLE)");
        MysqlValuesTest.Copy copy = new MysqlValuesTest.Copy();
        TestApp app = start();
        String upsert = "INSERT INTO p (id, u) VALUES (1, 1) ON DUPLICATE KEY UPDATE u = u + 1";

        app.execute(upsert, upsert, "UPDATE p SET u = 2", "REPLACE INTO p (id, u) VALUES (5, 2)");
        start(copy);
        assertThat(copy.take()).containsExactly("SNAPSHOT p {id=5, u=2, quiet=7}");
        app.execute("TRUNCATE p", "CREATE TABLE q AS SELECT 1 AS id");

        List<String> heard = app.heard();
        assertThat(heard)
                .startsWith("INSERT p {id=1, u=1, quiet=7}", "UPDATE p {id=1, u=1, quiet=7} {id=1, u=2, quiet=7}")
                .endsWith("TRUNCATE p", "CREATED q [id]", "INSERT q {id=1}");
        assertThat(String.join(" ", heard.subList(2, heard.size() - 3)))
                .matches("(UPDATE|DELETE) p \\{id=1, u=2.*\\{id=5, u=2, quiet=7}");
    }

    /** MariaDB 11.8 leaves it out of an update's rows. */
    @ParameterizedTest
    @ValueSource(strings = {"VIRTUAL", "STORED"})
    void aGeneratedColumnIsExactOrAGapThatExcludingItMends(String kind) {
        String table = "CREATE TABLE %s (id INT PRIMARY KEY, u INT, doubled INT AS (u * 2) " + kind + ")";
        database.execute(
                table.formatted("p"),
                table.formatted("b"),
                "INSERT INTO p (id, u) VALUES (1, 1)",
                "INSERT INTO b (id, u) VALUES (1, 1)");
        MysqlValuesTest.Copy copy = new MysqlValuesTest.Copy();
        TestApp app = start("observer.exclude-columns=b.doubled", copy);
        assertThat(copy.take()).contains("SNAPSHOT p {id=1, u=1, doubled=2}");

        app.execute("UPDATE p SET u = 2", "UPDATE b SET u = 2");

        String exact = "UPDATE p {id=1, u=1, doubled=2} {id=1, u=2, doubled=4}";
        List<String> heard = app.heard();
        assertThat(heard).hasSize(2).endsWith("UPDATE b {id=1, u=1} {id=1, u=2}");
        assertThat(heard.get(0)).isIn(exact, mysql().server().isMariadb() ? "MISSED p" : exact);
    }

    @Test
    void aCascadeIsKnownEvenIfItsKeyIsDroppedBeforeTheLogIsRead() {
        database.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "INSERT INTO p VALUES (1)",
                "CREATE TABLE t (p INT, CONSTRAINT k FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1)");
        start(new IndexListener()).close();
        database.execute("DELETE FROM p", "ALTER TABLE t DROP FOREIGN KEY k");

        IndexListener index = new IndexListener();
        start(index);

        index.expect(mysql().logsCascades() ? "DELETE t {p=1}" : "MISSED t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CONSTRAINT t_ibfk_1", ""})
    void aCascadeIsKnownEvenIfItsKeyCameAndWentBeforeTheLogIsRead(String name) {
        database.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)", "INSERT INTO p VALUES (1), (2)", "CREATE TABLE t (p INT)");
        start(new IndexListener()).close();
        database.execute(
                "ALTER TABLE t ADD " + name + " FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE",
                "INSERT INTO t VALUES (1)",
                "DELETE FROM p WHERE id = 1",
                "INSERT INTO t VALUES (2)",
                "ALTER TABLE t DROP FOREIGN KEY t_ibfk_1");

        IndexListener index = new IndexListener();
        TestApp app = start(index);
        app.awaitDelivery();
        assertThat(index.take())
                .startsWith("INSERT t {p=1}", mysql().logsCascades() ? "DELETE t {p=1}" : "MISSED t", "INSERT t {p=2}");

        app.execute("DELETE FROM p", "DELETE FROM t");
        index.expect("DELETE t {p=2}");
    }

    @Test
    void rolledBackRowsThatTheServerLogsAreNotHeard() {
        // A server that enforces GTID consistency refuses a transaction on both engines.
        boolean mixes = !mysql().isSetTo("enforce_gtid_consistency", "ON");
        database.execute("CREATE TABLE m (id INT) ENGINE = MyISAM");
        TestApp app = startWithTable();

        database.execute(
                "BEGIN",
                "INSERT INTO t VALUES (1, 'undone')",
                mixes ? "INSERT INTO m VALUES (1)" : "DO 1",
                "CREATE TEMPORARY TABLE x (id INT)",
                "ROLLBACK",
                "BEGIN",
                "INSERT INTO t VALUES (2, 'kept')",
                "SAVEPOINT `Größe`",
                "INSERT INTO t SELECT i + 9, repeat('x', 1000) FROM " + database.numbers(2000),
                mixes ? "INSERT INTO m VALUES (2)" : "DO 2",
                "CREATE TEMPORARY TABLE y (id INT)",
                "ROLLBACK TO `größe`",
                "INSERT INTO t VALUES (3, 'kept')",
                "COMMIT");

        assertThat(app.heard())
                .isEqualTo(List.of(
                                "INSERT m {id=1}",
                                "INSERT m {id=2}",
                                "INSERT t {id=2, v=kept}",
                                "INSERT t {id=3, v=kept}")
                        .subList(mixes ? 0 : 2, 4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"binlog_format = STATEMENT", "binlog_row_image = MINIMAL"})
    void aSessionThatLogsLessGivesAGap(String setting) {
        TestApp app = startWithTable();
        app.execute("INSERT INTO t VALUES (1, 'a')");

        mysql().admin().batchUpdate("SET " + setting, "UPDATE t SET v = 'b'");
        app.execute("DELETE FROM t");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED t", "DELETE t {id=1, v=b}");
    }

    @Test
    void followsDdlThatItReadsLongAfterwards() {
        startWithTable(new Everything(), "observer.exclude-columns=t.v").close();
        database.execute(
                "/* why */ CREATE TABLE IF NOT EXISTS `a``b` (`key` INT, x ENUM('p,q', ')') COMMENT \"\\\", y\", PRIMARY KEY (`key`), KEY i (x))",
                "CREATE TABLE IF NOT EXISTS t (other INT)",
                "/*!40000 ALTER TABLE t DISABLE KEYS */",
                "ALTER TABLE t ADD (m INT, n INT), ADD f INT FIRST, CHANGE v id TEXT, CHANGE id v INT, ADD INDEX (m)",
                "INSERT INTO t VALUES (0, 1, 'hush', 2, 3)",
                "CREATE TABLE fresh LIKE t",
                "ALTER TABLE fresh MODIFY f INT AFTER m, DROP n",
                "RENAME TABLE t TO former, fresh TO t",
                "INSERT INTO t VALUES (1, 'hush', 2, 3)",
                "CREATE TABLE parts (id INT) PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))",
                "ALTER TABLE parts DROP PARTITION a",
                "DROP TABLE IF EXISTS absent, `a``b`");

        Everything heard = new Everything();
        start(heard, "observer.exclude-columns=t.v");

        // The column that is now called v is excluded by its name, and id because it was.
        heard.expect(
                "CREATED a`b [key, x]",
                "ALTERED t [f, m, n]",
                "INSERT t {f=0, m=2, n=3}",
                "CREATED fresh [f, m, n]",
                "ALTERED fresh [m, f]",
                "RENAMED former t [f, m, n]",
                "RENAMED fresh t [m, f]",
                "INSERT t {m=2, f=3}",
                "CREATED parts [id]",
                "MISSED parts",
                "DROPPED a`b []");
    }

    static class Everything extends Ear {

        @ChangeListener(tables = "*", durable = "everything")
        void on(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                hear(event);
            }
        }
    }

    @Test
    void ddlThatIsNotLoggedShowsAtTheNextRowAndLeaksNoSecret() {
        TestApp app = startWithTable("observer.exclude-columns=t.v");

        mysql().admin().batchUpdate("SET sql_log_bin = 0", "ALTER TABLE t CHANGE v w TEXT");
        app.execute("INSERT INTO t VALUES (1, 'hush')");

        assertThat(app.heard()).containsExactly("ALTERED t [id]", "INSERT t {id=1}");
    }

    @Test
    void aTableThatCannotBeReadIsNamedAtStartUpAndGivesGaps(CapturedOutput output) {
        database.execute("CREATE TABLE t (v CHAR(1) CHARACTER SET swe7)");
        TestApp app = start();

        app.execute("INSERT INTO t VALUES ('a')");

        assertThat(output).contains("its column v has the character set swe7");
        assertThat(app.heard()).containsExactly("MISSED t");
    }

    @Test
    void theStreamMayHaveItsOwnLoginAndAMissingGrantIsPrinted() {
        database.execute(TABLE);
        String own = "ALL ON " + mysql().name() + ".*";
        String plain = mysql().url(mysql().server().driver(), mysql().newUser("_plain", own));
        String[] stream = {
            "observer.mysql.replication.username="
                    + mysql().newUser("_stream", "REPLICATION SLAVE, REPLICATION CLIENT ON *.*"),
            "observer.mysql.replication.password=" + MysqlDatabase.PASSWORD
        };
        String account = "`" + mysql().name() + "_plain`@`%`;";

        assertThatThrownBy(() -> new TestApp(plain))
                .hasStackTraceContaining("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + account);
        String grant = "GRANT ALL ON `" + mysql().name() + "_observer`.* TO " + account;
        assertThat(catchThrowable(() -> new TestApp(plain, (Object[]) stream)))
                .hasStackTraceContaining(grant)
                .extracting(Throwables::getStackTrace, STRING)
                .doesNotContain("CREATE TABLE");
        mysql().admin().execute(grant);
        TestApp app = closing(new TestApp(plain, (Object[]) stream));
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(app.jdbc().queryForList("SHOW TABLES", String.class)).containsExactly("t");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void theScriptForALoginWithFewerGrantsIsLoggedOnRequest(CapturedOutput output) {
        String login = mysql().newUser("_plain", "ALL ON " + mysql().name() + ".*");
        mysql().admin().execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + login);
        String plain = mysql().url(mysql().server().driver(), login);
        String logger = "dev.observer.internal.mysql.log";

        try {
            assertThatThrownBy(() -> new TestApp(plain, "logging.level." + logger + "=debug"))
                    .hasStackTraceContaining("logging.level." + logger + "=debug");
        } finally {
            LoggingSystem.get(getClass().getClassLoader()).setLogLevel(logger, null);
        }

        assertThat(output).contains("CREATE TABLE", "GRANT SELECT, INSERT, UPDATE, DELETE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void aContextNeitherCommitsNorUnlocksWhatTheApplicationHasOpen(String driver) throws SQLException {
        database.execute(TABLE, "CREATE TABLE other (id INT)");
        TestApp app = closing(
                new TestApp(mysql().with("useAffectedRows=true").url(driver, mysql().name()), new IndexListener()));

        try (ChangeContext ignored = ChangeContext.with("user", "ann");
                Connection connection = app.connect()) {
            Sql.run(
                    connection,
                    "INSERT INTO t VALUES (1, 'a')",
                    "START TRANSACTION",
                    "INSERT INTO t VALUES (2, 'undone')",
                    "ROLLBACK");
            Sql.run(
                    connection,
                    "SET autocommit = 0",
                    "INSERT INTO t VALUES (2, 'undone')",
                    "ROLLBACK",
                    "SET autocommit = 1");
            Sql.run(connection, "LOCK TABLES t WRITE", "INSERT INTO t VALUES (3, 'c')");
            assertThatThrownBy(() -> Sql.run(connection, "SELECT * FROM other")).hasMessageContaining("not locked");
            Sql.run(connection, "UNLOCK TABLES");
        }

        assertThat(app.events(RowChange.class))
                .map(change -> change.key() + "" + change.context())
                .containsExactly("{id=1}{user=ann}", "{id=3}{}");
    }

    @Test
    void healthAndTheEndpointDoNotWaitForTheRelay() {
        database.execute(TABLE);
        TestApp app = start();
        app.awaitDelivery();
        String markers = "SELECT n FROM " + mysql().own("marker");
        Long before = mysql().admin().queryForObject(markers, Long.class);

        assertThat(app.bean(HealthIndicator.class).health().getStatus()).isEqualTo(Status.UP);
        assertThat(app.bean(ObserverEndpoint.class).observer()).isNotEmpty();

        assertThat(mysql().admin().queryForObject(markers, Long.class))
                .as("the markers that were sent to be waited for")
                .isEqualTo(before);
    }

    @Test
    void isAReplicasSourceAndNoTarget() {
        TestDatabase target = closing(new SqliteDatabase());
        target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, big TEXT, took TEXT)");
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, big BIGINT UNSIGNED, took TIME(1))",
                "INSERT INTO t VALUES (1, 18446744073709551615, '09:30')");
        TestApp app = start("observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=t");
        app.awaitDelivery();

        app.execute("INSERT INTO t VALUES (2, 1, '-100:00:00.5')");

        TestApp.eventually(() -> assertThat(
                        target.jdbc().queryForList("SELECT big || ' ' || took FROM t ORDER BY id", String.class))
                .containsExactly("18446744073709551615 09:30:00", "1 -100:00:00.5"));
        assertThatThrownBy(() -> closing(
                        target.start("observer.replicas.r.url=" + database.url(), "observer.replicas.r.tables=t")))
                .hasStackTraceContaining("can be a replica's source, but not its target");
    }

    @Test
    void makesItsDatabaseAnewAfterAGap() {
        IndexListener index = new IndexListener();
        TestApp app = startWithTable(index);
        app.awaitDelivery();

        database.execute("DROP DATABASE " + mysql().name() + "_observer");
        index.expect("MISSED t");
        app.execute("INSERT INTO t VALUES (1, 'a')");

        index.expect("INSERT t {id=1, v=a}");
        assertThat(app.heard()).containsExactly("MISSED t", "INSERT t {id=1, v=a}");
    }

    @Test
    void aMoveBetweenMariadbAndMysqlIsAGap() {
        IndexListener index = new IndexListener();
        startWithTable(index).close();

        // The second is what a place has after a tagged GTID of MySQL's.
        for (String gtids : List.of(MysqlServer.shared().isMariadb() ? UUID.randomUUID() + ":1-5" : "0-1-95", "?")) {
            String position = new BinlogPosition("elsewhere", "binlog.000001", 1, 4, gtids).text();
            database.jdbc().update("UPDATE " + mysql().name() + "_observer.meta SET place = ?", position);

            try (TestApp app = start(index)) {
                index.expect("MISSED t");
                app.execute("INSERT INTO t VALUES (1, 'a')", "DELETE FROM t");
                index.expect("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}");
            }
        }
    }

    @Test
    void aSnapshotDoesNotWaitForATransactionThatStaysOpen() throws SQLException {
        database.execute(TABLE, "INSERT INTO t VALUES (2, 'beside')");
        DurableCopy copy = new DurableCopy();

        try (Connection open = database.connect()) {
            Sql.run(open, "BEGIN", "INSERT INTO t VALUES (1, 'open')");
            start(copy);
            copy.expect("SNAPSHOT t {id=2, v=beside}");
            Sql.run(open, "COMMIT");
        }

        copy.expect("INSERT t {id=1, v=open}");
    }

    /** The trigger writes just before each marker, so the second's rows are in the log and never in the view. */
    @Test
    void aSnapshotHasWhatWasWrittenBetweenItsMarkers() {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)");
        start("observer.tables=t").close();
        mysql().admin()
                .execute("CREATE TRIGGER " + mysql().own("between_markers") + " BEFORE UPDATE ON "
                        + mysql().own("marker") + " FOR EACH ROW UPDATE " + mysql().name()
                        + ".t SET v = v + 1, id = IF(id = 1, 1, id + 1)");
        DurableCopy copy = new DurableCopy();

        TestApp app = start(copy);
        TestApp.eventually(() -> {
            app.awaitDelivery();
            assertThat(copy.events()).hasSizeGreaterThan(3);
        });

        List<RowChange> heard =
                copy.events().stream().limit(4).map(RowChange.class::cast).toList();
        assertThat(heard)
                .map(RowChange::operation)
                .containsExactly(Operation.SNAPSHOT, Operation.SNAPSHOT, Operation.UPDATE, Operation.UPDATE);
        assertThat(heard.subList(0, 2))
                .map(row -> row.after().asMap())
                .containsExactlyInAnyOrder(
                        heard.get(2).before().asMap(), heard.get(3).before().asMap());
    }

    static class DurableCopy extends Ear {

        @ChangeListener(tables = "t", durable = "copy", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    /** The JVM that lacks the binlog client. */
    static final class WithoutClient {

        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0])) {
                app.bean(StampingRepositories.class).table("t").insert(Map.of("id", 1));
            }
        }
    }

    @Test
    void withoutTheClientItStartsWithOneWarningThatNamesIt() throws Exception {
        database.execute(TABLE);
        Jvm jvm = closing(Jvm.without("mysql-binlog-connector", WithoutClient.class, database.url()));

        jvm.assertSucceeds();

        assertThat(jvm.output())
                .containsOnlyOnce("publishes no events")
                .contains("io.debezium:mysql-binlog-connector-java");
    }
}
