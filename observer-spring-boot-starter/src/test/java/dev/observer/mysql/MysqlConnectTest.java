package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.repository.StampingRepositories;
import dev.observer.support.IndexListener;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the driver can connect, so can Observer. */
class MysqlConnectTest extends MysqlTest {

    private static final String STREAM_URL = "observer.mysql.replication.url=";

    private void assertHears(TestApp app, int id) {
        database.execute("INSERT INTO t VALUES (" + id + ", 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=" + id + ", v=a}");
    }

    private Relay line() throws IOException {
        return closing(new Relay(mysql().server().host(), mysql().server().port()));
    }

    @ParameterizedTest
    @CsvSource({
        "mysql, ''",
        "mysql, loadbalance:",
        "mysql, replication:",
        "mariadb, sequential:",
        "mariadb, replication:"
    })
    void itsConnectionsGoOnToTheNextHostWithTheirSettings(String driver, String mode) throws Exception {
        database.execute(TABLE);
        Relay first = line();
        String host = mode.equals("replication:")
                ? "address=(host=%s)(port=%d)(type=" + (driver.equals("mysql") ? "source)" : "primary)")
                : "%s:%d";
        String hosts = host.formatted("127.0.0.1", first.port()) + ","
                + host.formatted(mysql().server().host(), mysql().server().port());
        IndexListener index = new IndexListener();
        TestApp app = closing(
                new TestApp(mysql().url(driver, mysql().name()).replaceFirst("//[^/]+", mode + "//" + hosts), index));
        assertHears(app, 1);
        index.expect("INSERT t {id=1, v=a}");

        first.close();

        assertHears(app, 2);
        TestApp.eventually(() -> assertThat(index.events()).map(TestApp::text).endsWith("INSERT t {id=2, v=a}"));
    }

    @Test
    void limitsInTheUrlAreForTheApplicationAlone() {
        database.execute(TABLE);
        TestApp app = closing(new TestApp(mysql().url("mysql", mysql().name())
                + "&maxRows=1&characterEncoding=latin1&sessionVariables=max_join_size=1000"));

        database.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE TABLE ŧ (id INT PRIMARY KEY)");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "CREATED ŧ [id]");
        assertThat(app.jdbc().queryForList("SELECT id FROM t")).hasSize(1);
        assertThat(app.bean(StampingRepositories.class).table("t").update(2, Map.of("v", "c")))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void theStreamMayHaveItsOwnUrlAndAPasswordBeyondAscii(String driver) throws Exception {
        database.execute(TABLE);
        Relay line = line();
        String user = mysql().newUser("_stream", "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
        mysql().admin().execute("ALTER USER " + user + " IDENTIFIED BY 'größe'");

        TestApp app = closing(new TestApp(
                mysql().url(driver, mysql().name()),
                STREAM_URL + "jdbc:" + driver + "://127.0.0.1:" + line.port() + "/?sslMode=DISABLED&user=" + user,
                "observer.mysql.replication.password=größe"));

        assertHears(app, 1);
        assertThat(line.count("@master_heartbeat_period")).isPositive();
    }

    @Test
    @Tag("mariadb-11")
    void mariadbVouchesForItsOwnCertificateByThePassword() {
        database.execute(TABLE);
        String url = mysql().url("mariadb", mysql().name()) + "&sslMode=verify-full";
        String open = mysql().newUser("_open", "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
        mysql().admin().execute("ALTER USER " + open + " IDENTIFIED BY ''");

        assertThatThrownBy(() -> new TestApp(url, "observer.mysql.replication.username=" + open))
                .hasStackTraceContaining("certificate is not trusted");
        assertHears(closing(new TestApp(url)), 1);
    }

    @Test
    void aStreamsUrlThatLeadsElsewhereIsRefused() {
        database.execute(TABLE);
        MysqlServer other = closing(MysqlServer.own());
        String elsewhere = "jdbc:" + mysql().server().driver() + "://127.0.0.1:" + other.port() + "/?user=root";

        assertThatThrownBy(() -> start(STREAM_URL + elsewhere)).hasStackTraceContaining("leads to another server");
        assertThatThrownBy(() -> start(STREAM_URL + "primary:3306")).hasStackTraceContaining("is not a URL");
    }

    @Test
    void oneStartTellsAllThatIsMissing() {
        MysqlDatabase bare =
                closing(new MysqlDatabase(closing(MysqlServer.own("--skip-log-bin", "--binlog-row-metadata=MINIMAL"))));
        bare.execute(TABLE);
        String url = bare.url(bare.server().driver(), bare.newUser("_plain", "ALL ON " + bare.name() + ".*"));

        assertThatThrownBy(() -> new TestApp(url))
                .hasStackTraceContaining("log_bin = binlog")
                .hasStackTraceContaining("binlog_row_metadata = FULL")
                .hasStackTraceContaining("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.*")
                .hasStackTraceContaining("GRANT ALL ON `" + bare.name() + "_observer`.*");
    }
}
