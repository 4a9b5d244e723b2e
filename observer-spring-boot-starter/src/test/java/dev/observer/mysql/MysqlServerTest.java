package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeContext;
import dev.observer.support.DatabaseTest;
import dev.observer.support.IndexListener;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Program;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.util.FileSystemUtils;

/** What only a server of the test's own can show: other settings, a lost log, a crash and a failover. */
@Tag("mysql")
class MysqlServerTest extends DatabaseTest {

    private MysqlServer server;

    @Override
    protected TestDatabase newDatabase() {
        server = closing(MysqlServer.own());
        return new MysqlDatabase(server);
    }

    private void admin(String... statements) {
        Stream.of(statements).forEach(server.admin("")::execute);
    }

    @Test
    void aWrongSettingStopsStartUpOrGivesGapsAndCompressionIsRead() throws Exception {
        admin("SET GLOBAL binlog_row_metadata = 'MINIMAL'");
        assertThatThrownBy(this::startWithTable).hasStackTraceContaining(" binlog_row_metadata = 'FULL';");
        admin(
                "SET GLOBAL binlog_row_metadata = 'FULL'",
                server.isMariadb()
                        ? "SET GLOBAL log_bin_compress = ON, log_bin_compress_min_len = 10"
                        : "SET GLOBAL binlog_transaction_compression = ON");
        TestApp app = start();
        database.execute("ALTER TABLE t ADD COLUMN w TEXT", "INSERT INTO t VALUES (1, repeat('a', 500), '')");
        assertThat(app.heard())
                .containsExactly("ALTERED t [id, v, w]", "INSERT t {id=1, v=" + "a".repeat(500) + ", w=}");

        admin("SET GLOBAL binlog_row_metadata = 'MINIMAL'");
        database.execute("DELETE FROM t");
        assertThat(app.heard()).containsExactly("MISSED t");
        TestApp.eventually(
                () -> assertThat(app.bean(HealthIndicator.class).health(true).toString())
                        .contains("binlog_row_metadata is MINIMAL"));
        app.close();

        server.stop();
        server.start("--skip-log-bin");
        assertThatThrownBy(this::start).hasStackTraceContaining("log_bin = binlog");
    }

    @Test
    void aPurgedOrResetLogAndAnUnknownXaCommitAreGapsAndACrashIsNot() throws Exception {
        IndexListener index = new IndexListener();
        try (TestApp app = startWithTable(index)) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
            index.expect("INSERT t {id=1, v=a}");
            admin("FLUSH BINARY LOGS");
            app.awaitDelivery();
            purge();
            server.crash();
            server.start();
            database.execute(
                    "INSERT INTO t VALUES (2, 'b')",
                    "XA START 'x'",
                    "INSERT INTO t VALUES (9, '')",
                    "XA END 'x'",
                    "XA PREPARE 'x'");
            TestApp.eventually(() -> assertThat(index.events())
                    .map(TestApp::text)
                    .endsWith("INSERT t {id=2, v=b}")
                    .doesNotContain("MISSED t"));
            app.awaitDelivery();
        }
        admin("XA COMMIT 'x'");
        assertAGapAndThenRows(3);

        database.execute("DELETE FROM t");
        admin("FLUSH BINARY LOGS");
        purge();
        assertAGapAndThenRows(4);

        String reset = server.isMariadb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
        admin(reset);
        assertAGapAndThenRows(5);

        // The new file has the old one's name, and soon its length.
        awaitNextSecond();
        admin(reset);
        database.execute("INSERT INTO t SELECT i + 100, repeat('x', 1000) FROM " + database.numbers(500));
        assertAGapAndThenRows(6);
    }

    /** On a shared server, its commit would be a gap for whoever has started since it was prepared. */
    @Test
    void anXaTransactionIsHeardAtItsCommitAndOnlyThen() throws SQLException {
        TestApp app = startWithTable();
        String xid = "'a', 'B', 7";

        try (Connection connection = database.connect()) {
            Sql.run(
                    connection,
                    "XA START " + xid,
                    "INSERT INTO t VALUES (1, 'undone')",
                    "XA END " + xid,
                    "XA PREPARE " + xid,
                    "XA ROLLBACK " + xid);
            Sql.run(
                    connection,
                    "XA START " + xid,
                    "INSERT INTO t SELECT i + 9, repeat('x', 1000) FROM " + database.numbers(2000),
                    "XA END " + xid,
                    "XA PREPARE " + xid);
            app.execute("INSERT INTO t VALUES (2, 'between')");
            List<String> beforeCommit = app.heard();
            Sql.run(connection, "XA COMMIT " + xid);
            assertThat(beforeCommit).containsExactly("INSERT t {id=2, v=between}");
            assertThat(app.heard()).hasSize(2000).allMatch(text -> text.startsWith("INSERT t"));
            Sql.run(
                    connection,
                    "XA START " + xid,
                    "INSERT INTO t VALUES (3, 'at once')",
                    "XA END " + xid,
                    "XA COMMIT " + xid + " ONE PHASE");
        }

        assertThat(app.heard()).containsExactly("INSERT t {id=3, v=at once}");
    }

    private void purge() {
        TestApp.eventually(() -> {
            List<Map<String, Object>> files = server.admin("").queryForList("SHOW BINARY LOGS");
            admin("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get("Log_name") + "'");
            assertThat(files).hasSize(1);
        });
    }

    private void assertAGapAndThenRows(int id) {
        IndexListener index = new IndexListener();
        try (TestApp app = start(index)) {
            app.execute("INSERT INTO t VALUES (" + id + ", '')");
            index.expect("MISSED t", "INSERT t {id=" + id + ", v=}");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 0})
    void aRestoreReplaysNothingThatItUndid(int logged) {
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        List<String> dump = dump();
        database.execute("INSERT INTO t VALUES (1, 'undone')");
        awaitNextSecond();

        server.admin("")
                .batchUpdate(Stream.concat(Stream.of("SET sql_log_bin = " + logged), dump.stream())
                        .toArray(String[]::new));

        TestApp app = start(index);
        app.execute("INSERT INTO t VALUES (2, 'new')");
        app.awaitDelivery();
        assertThat(index.take())
                .containsOnly("MISSED t", "INSERT t {id=2, v=new}")
                .endsWith("INSERT t {id=2, v=new}");
    }

    /** Keeps a copy of both databases' tables, and gives the statements that put it back. */
    private List<String> dump() {
        String name = ((MysqlDatabase) database).name();
        admin("CREATE DATABASE backup");
        List<String> restore = new ArrayList<>();
        for (String schema : List.of(name, name + "_observer")) {
            for (String table : server.admin(schema).queryForList("SHOW TABLES", String.class)) {
                String original = schema + ".`" + table + "`";
                String copy = "backup.`" + table + "`";
                admin(
                        "CREATE TABLE " + copy + " LIKE " + original,
                        "INSERT INTO " + copy + " SELECT * FROM " + original);
                restore.addAll(List.of(
                        "DROP TABLE " + original,
                        "CREATE TABLE " + original + " LIKE " + copy,
                        "INSERT INTO " + original + " SELECT * FROM " + copy));
            }
        }
        return restore;
    }

    /** The server keeps the time at which a file or a table was made in whole seconds. */
    private static void awaitNextSecond() {
        await().pollDelay(Duration.ofMillis(1100)).until(() -> true);
    }

    @Test
    void optimizingObserversTablesAndCopyingTheFilesIsNoRestore() throws Exception {
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        database.execute("INSERT INTO t VALUES (1, 'a')");
        awaitNextSecond();

        String own = ((MysqlDatabase) database).name() + "_observer";
        for (String table : server.admin(own).queryForList("SHOW TABLES", String.class)) {
            admin("OPTIMIZE TABLE " + own + ".`" + table + "`");
        }
        Path files = Path.of(server.admin("").queryForObject("SELECT @@datadir", String.class));
        server.stop();
        FileSystemUtils.copyRecursively(Files.move(files, files.resolveSibling("former")), files);
        server.start();

        start(index);
        index.expect("INSERT t {id=1, v=a}");
    }

    @Test
    void aDumpAsTextIsARestore() {
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        String seal = ((MysqlDatabase) database).own("seal");

        // A dump keeps the table's counter, and has each value as the server's text.
        String digits = server.admin("").queryForObject("SELECT concat(digits) FROM " + seal, String.class);
        admin("UPDATE " + seal + " SET digits = " + digits);

        assertAGapAndThenRows(1);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aContextFailsNoWriteToATableWithoutTransactions(CapturedOutput output) {
        admin(server.isMariadb() ? "SET GLOBAL gtid_strict_mode = ON" : "SET GLOBAL enforce_gtid_consistency = ON");
        database.execute("CREATE TABLE Plain (id INT) ENGINE = MyISAM");
        TestApp app = start();

        try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
            app.execute("INSERT INTO Plain VALUES (1)");
            app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO `Plain` (id) VALUES (2)"));
        }

        assertThat(app.heard()).containsExactly("INSERT Plain {id=1}", "INSERT Plain {id=2}");
        assertThat(output.toString().lines())
                .filteredOn(line -> line.contains("runs without its ChangeContext"))
                .hasSize(server.isMariadb() ? 0 : 2);
    }

    @Test
    void goesOnExactlyOnAPromotedReplica() throws Exception {
        boolean mariadb = server.isMariadb();
        if (!mariadb) {
            server.stop();
            server.start("--gtid-mode=ON", "--enforce-gtid-consistency");
        }
        MysqlServer replica = closing(
                mariadb
                        ? MysqlServer.own("--server-id=2", "--log-slave-updates")
                        : MysqlServer.own("--server-id=2", "--gtid-mode=ON", "--enforce-gtid-consistency"));
        admin(mariadb ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
        replica.admin("")
                .batchUpdate(
                        (mariadb
                                        ? "CHANGE MASTER TO master_use_gtid = slave_pos"
                                        : "CHANGE REPLICATION SOURCE TO source_auto_position = 1")
                                + ", @_host = '127.0.0.1', @_user = 'root', @_port = "
                                        .replace("@", mariadb ? "master" : "source")
                                + server.port(),
                        "START REPLICA");
        MysqlDatabase shared = new MysqlDatabase(server);
        shared.execute(MysqlTest.TABLE);
        IndexListener before = new IndexListener();
        try (TestApp app = shared.start(before)) {
            shared.admin()
                    .batchUpdate(
                            mariadb ? "SET gtid_domain_id = 7" : "SET gtid_next = 'AUTOMATIC:by_hand'",
                            "INSERT INTO t VALUES (1, 'heard')");
            before.expect("INSERT t {id=1, v=heard}");
        }
        shared.execute("INSERT INTO t VALUES (2, 'unheard')");
        TestApp.eventually(() -> assertThatNoException()
                .isThrownBy(() ->
                        replica.admin(shared.name()).queryForObject("SELECT id FROM t WHERE id = 2", Integer.class)));
        replica.admin("").execute("STOP REPLICA");

        for (int id = 3; id <= 4; id++) {
            IndexListener after = new IndexListener();
            try (TestApp app = new TestApp(shared.urlVia(replica.port()), after)) {
                app.execute("INSERT INTO t VALUES (" + id + ", 'new')");
                after.expect(
                        id == 3
                                ? new String[] {"INSERT t {id=2, v=unheard}", "INSERT t {id=3, v=new}"}
                                : new String[] {"INSERT t {id=4, v=new}"});
            }
        }
    }

    @Test
    void theStreamUsesTheUrlsTls(@TempDir Path folder) throws Exception {
        String key = folder.resolve("key.pem").toString();
        String certificate = folder.resolve("certificate.pem").toString();
        Program.run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=127.0.0.1",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key,
                "-out",
                certificate);
        server.stop();
        server.start("--ssl-key=" + key, "--ssl-cert=" + certificate);
        MysqlDatabase mysql = (MysqlDatabase) database;
        database.execute(MysqlTest.TABLE);
        admin("ALTER USER " + mysql.name() + " REQUIRE SSL");

        int id = 0;
        for (String url : List.of(
                mysql.url("mariadb", mysql.name()) + "&sslMode=verify-full&serverSslCert=" + certificate,
                mysql.url("mysql", mysql.name()) + "&sslMode=REQUIRED")) {
            try (TestApp app = new TestApp(url)) {
                app.execute("INSERT INTO t VALUES (" + ++id + ", '')");
                assertThat(app.heard()).containsExactly("INSERT t {id=" + id + ", v=}");
            }
        }
    }
}
