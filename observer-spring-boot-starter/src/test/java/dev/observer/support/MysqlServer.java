package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A MySQL or MariaDB server, reached as a user who may do anything. */
public final class MysqlServer implements AutoCloseable {

    private static final List<String> FOR_CAPTURE = List.of(
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--binlog-row-metadata=FULL",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=2");

    private final String url;
    private final Path folder;
    private List<String> options = List.of();
    private Process process;

    private MysqlServer(String url, Path folder) {
        this.url = url;
        this.folder = folder;
    }

    /** The one in {@code OBSERVER_TEST_MYSQL_URL}. */
    public static MysqlServer shared() {
        String url = System.getenv("OBSERVER_TEST_MYSQL_URL");
        assertThat(url)
                .as("OBSERVER_TEST_MYSQL_URL, the JDBC URL of a user who may create databases and users")
                .isNotBlank();
        return new MysqlServer(url, null);
    }

    /** One that a test may reconfigure, stop and crash: the program in {@code OBSERVER_TEST_MYSQLD}, or else MariaDB's on the PATH. */
    public static MysqlServer own(String... options) {
        try {
            MysqlServer server = new MysqlServer(
                    "jdbc:" + (mysqld() == null ? "mariadb" : "mysql") + "://127.0.0.1:" + Relay.freePort()
                            + "/?user=root",
                    Files.createTempDirectory("observer-test"));
            Program.run(
                    mysqld() == null
                            ? new String[] {
                                "mariadb-install-db",
                                "--no-defaults",
                                server.dataOption(),
                                server.tmpOption(),
                                "--skip-test-db",
                                "--auth-root-authentication-method=normal"
                            }
                            : new String[] {
                                mysqld(),
                                "--no-defaults",
                                userOption(),
                                "--initialize-insecure",
                                server.dataOption(),
                                server.tmpOption()
                            });
            server.start(options);
            return server;
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException(
                    "Could not start a server. Install MariaDB, and put mariadbd on the PATH.", failure);
        }
    }

    private static String mysqld() {
        return System.getenv("OBSERVER_TEST_MYSQLD");
    }

    private static String userOption() {
        return "--user=" + System.getProperty("user.name");
    }

    private String dataOption() {
        return "--datadir=" + folder.resolve("data");
    }

    /** A server that starts deletes the temporary tables in its tmpdir, which can crash another that shares it. */
    private String tmpOption() {
        return "--tmpdir=" + folder;
    }

    /** Starts it with the options that capture needs, and then these. Without any it has those of its last start. */
    public void start(String... more) throws IOException {
        options = more.length > 0 ? List.of(more) : options;
        List<String> command = new ArrayList<>(List.of(
                mysqld() == null ? "mariadbd" : mysqld(),
                "--no-defaults",
                userOption(),
                dataOption(),
                tmpOption(),
                "--socket=" + folder.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port(),
                "--loose-mysqlx=OFF"));
        command.addAll(FOR_CAPTURE);
        command.addAll(options);
        Path log = folder.resolve("log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.to(log.toFile()))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        TestApp.eventually(() -> assertThat(Files.readString(log)).contains("ready for connections"));
    }

    public void stop() throws InterruptedException {
        process.destroy();
        process.waitFor();
    }

    /** Ends it as {@code kill -9} does. */
    public void crash() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    public String host() {
        return URI.create(url.substring("jdbc:".length())).getHost();
    }

    public int port() {
        return URI.create(url.substring("jdbc:".length())).getPort();
    }

    /** {@code mysql} or {@code mariadb}, as the URL has it. */
    public String driver() {
        return url.split(":")[1];
    }

    public JdbcTemplate admin(String database) {
        return new JdbcTemplate(new DriverManagerDataSource(url(database)));
    }

    public String url(String database) {
        return url.replaceFirst("(//[^/]*/)[^?]*", "$1" + database);
    }

    public boolean isMariadb() {
        return admin("").queryForObject("SELECT version()", String.class).contains("MariaDB");
    }

    @Override
    public void close() throws InterruptedException {
        if (folder != null) {
            crash();
            FileSystemUtils.deleteRecursively(folder.toFile());
        }
    }
}
