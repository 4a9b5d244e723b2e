package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeContext;
import dev.observer.RowChange;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;

/** Needs pgbouncer, pg_dump and psql on the PATH. */
@Tag("postgres-tools")
class PostgresToolsTest extends PostgresTest {

    @TempDir
    Path folder;

    private void run(String... command) throws Exception {
        Path log = folder.resolve("tool.log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();

        assertThat(process.waitFor()).as(Files.readString(log)).isZero();
    }

    @Test
    void pollsBehindPgBouncerAndWarnsOnce(CapturedOutput output) throws Exception {
        PostgresDatabase postgres = postgres();
        int port = Relay.freePort();
        // PgBouncer refuses to run as root, and must then read its files as someone else.
        Files.setPosixFilePermissions(folder, java.nio.file.attribute.PosixFilePermissions.fromString("rwxr-xr-x"));
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                %1$s = host=%2$s port=%3$d user=%1$s password=%4$s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %5$d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                server_round_robin = 1
                ignore_startup_parameters = extra_float_digits
                %6$s
                """.formatted(
                        postgres.name(),
                        postgres.server().host(),
                        postgres.server().port(),
                        PostgresDatabase.PASSWORD,
                        port,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        Process bouncer = new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        closing(() -> bouncer.destroyForcibly().waitFor());
        String url = postgres.urlVia(port) + "&prepareThreshold=0";
        await().ignoreExceptions()
                .untilAsserted(() -> DriverManager.getConnection(url).close());

        TestApp app = closing(new TestApp(url));
        app.execute(TABLE);
        for (int id = 0; id < 10; id++) {
            database.execute("INSERT INTO t VALUES (" + id + ", 'a')");
            await().until(() -> app.eventsSoFar().stream().anyMatch(RowChange.class::isInstance));
        }
        assertThat(output.getAll()).containsOnlyOnce("WARN").contains("PgBouncer");

        // A batch's context would have to be set for the session, which other clients share here.
        app.events();
        try (ChangeContext ignored = ChangeContext.with("user", "a")) {
            app.execute("INSERT INTO t VALUES (10, 'a')");
            app.jdbc().batchUpdate("INSERT INTO t VALUES (11, 'a')");
        }
        assertThat(app.events(RowChange.class))
                .extracting(RowChange::context)
                .containsExactly(Map.of("user", "a"), Map.of());
        assertThat(output.getAll()).contains("runs without its ChangeContext");
    }

    @Test
    void noticesARestoredDumpAndKeepsItsSecrets() throws Exception {
        database.execute(
                "CREATE TABLE t (dropped TEXT, id INTEGER PRIMARY KEY, secret TEXT, v TEXT)",
                "ALTER TABLE t DROP COLUMN dropped");
        TestApp app = start("observer.exclude-columns=t.secret");
        String address = database.url().substring("jdbc:".length());
        String dump = folder.resolve("dump.sql").toString();
        run(
                "psql",
                address,
                "-c",
                "ALTER TABLE t RENAME COLUMN secret TO digest",
                "-c",
                "INSERT INTO t VALUES (1, 'hush', 'a')");
        assertThat(heardAfterCheck(app)).containsExactly("INSERT t {id=1, v=a}");
        run("pg_dump", address, "--no-owner", "--file", dump);

        app.context().stop();
        database.execute("DROP SCHEMA observer CASCADE", "DROP TABLE t");
        run("psql", address, "-v", "ON_ERROR_STOP=1", "--file", dump);
        database.execute("INSERT INTO t VALUES (2, 'hush', 'b')");
        app.context().start();
        assertThat(app.heardRows()).isNotEmpty().containsOnly("MISSED t");

        database.execute("INSERT INTO t VALUES (3, 'hush', 'c')");
        assertThat(app.heardRows()).endsWith("INSERT t {id=3, v=c}");
        assertThat(count("observer.log l WHERE l::text LIKE '%hush%'")).isZero();
    }
}
