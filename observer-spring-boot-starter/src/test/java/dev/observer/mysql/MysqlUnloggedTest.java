package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.support.DatabaseTest;
import dev.observer.support.IndexListener;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changes that the binary log lacks, on a server of the test's own. */
@Tag("mysql")
class MysqlUnloggedTest extends DatabaseTest {

    private MysqlServer server;

    @Override
    protected TestDatabase newDatabase() {
        server = closing(MysqlServer.own("--binlog-ignore-db=crm", "--log-slave-updates=OFF", "--server-id=2"));
        return new MysqlDatabase(server);
    }

    @Test
    void aDatabaseThatIsFilteredOutIsAGapWhenItAppearsAndThenStopsStartUp() {
        MysqlDatabase mysql = (MysqlDatabase) database;
        String reader = mysql.newUser("_binlog", "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
        mysql.admin()
                .batchUpdate(
                        "REVOKE REPLICATION SLAVE, REPLICATION CLIENT ON *.* FROM " + mysql.name(),
                        "GRANT ALL ON crm.* TO " + mysql.name());
        Object[] settings = {
            "observer.tables=*.customers",
            "observer.mysql.replication.username=" + reader,
            "observer.mysql.replication.password=" + MysqlDatabase.PASSWORD
        };

        try (TestApp app = start(settings)) {
            database.execute("CREATE DATABASE crm", "USE crm", "CREATE TABLE customers (id INT)");
            TestApp.eventually(() -> assertThat(app.eventsSoFar())
                    .map(TestApp::text)
                    .anyMatch(text -> text.matches("MISSED.*customers")));
        }

        assertThatThrownBy(() -> start(settings)).hasStackTraceContaining("leaves database crm out");
    }

    @Test
    void replicationThatIsNotLoggedStopsStartUpAndIsAGap() {
        MysqlServer source = closing(MysqlServer.own());
        String name = ((MysqlDatabase) database).name();
        source.admin("")
                .batchUpdate(
                        "CREATE DATABASE " + name,
                        "USE " + name,
                        MysqlTest.TABLE,
                        server.isMariadb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        server.admin("")
                .batchUpdate(
                        ("CHANGE " + (server.isMariadb() ? "MASTER" : "REPLICATION SOURCE")
                                        + " TO @_host = '127.0.0.1', @_user = 'root', @_port = " + source.port())
                                .replace("@", server.isMariadb() ? "master" : "source"),
                        "START REPLICA");
        source.admin(name).execute("INSERT INTO t VALUES (1, 'a')");
        TestApp.eventually(() ->
                assertThat(database.jdbc().queryForList("SELECT * FROM t")).hasSize(1));

        assertThatThrownBy(() -> start(new IndexListener())).hasStackTraceContaining("_updates = ON");
        server.admin("").execute("STOP REPLICA");
        start(index);

        index.expect("MISSED t");
    }

    @Test
    void aTableThatADumpMakesAnewIsAGapOnMysqlAndMaintenanceIsNone() {
        IndexListener index = new IndexListener();
        startWithTable(index).close();
        awaitNextSecond();
        database.execute("OPTIMIZE TABLE t", "CREATE INDEX i ON t (id)", "INSERT INTO t VALUES (1, 'a')");
        try (TestApp app = start(index)) {
            app.execute("DELETE FROM t");
            index.expect("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}");
        }
        awaitNextSecond();

        ((MysqlDatabase) database)
                .admin()
                .batchUpdate(
                        "SET sql_log_bin = 0", "DROP TABLE t", MysqlTest.TABLE, "INSERT INTO t VALUES (2, 'dumped')");
        database.execute("ANALYZE TABLE t", MysqlTest.TABLE.replace("TABLE", "TABLE IF NOT EXISTS"));

        TestApp app = start(index);
        app.awaitDelivery();
        assertThat(index.take()).isEqualTo(server.isMariadb() ? List.of() : List.of("MISSED t"));
    }

    /** The server keeps the time at which a table was made in whole seconds. */
    private static void awaitNextSecond() {
        await().pollDelay(Duration.ofMillis(1100)).until(() -> true);
    }
}
