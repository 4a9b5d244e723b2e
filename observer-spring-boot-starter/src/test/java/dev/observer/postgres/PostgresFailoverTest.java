package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.IndexListener;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** A standby is promoted at the primary's address. The server is this test's own. */
class PostgresFailoverTest extends PostgresTest {

    private static PostgresServer server;

    @TempDir
    Path standby;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.own();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase(server);
    }

    /** Starts the stopped server as a standby, and promotes it. */
    private static void promote() throws IOException {
        Files.createFile(server.data().resolve("standby.signal"));
        server.start();
        assertThat(server.admin("postgres").queryForObject("SELECT pg_promote()", Boolean.class))
                .isTrue();
    }

    private void insertAndHear(int id) {
        IndexListener index = new IndexListener();
        try (TestApp app = start(index)) {
            app.execute("INSERT INTO t VALUES (" + id + ", 'a')");
            index.expect("INSERT t {id=" + id + ", v=a}");
        }
    }

    @Test
    void aLaggingStandbyThatIsPromotedWhileTheApplicationIsDownIsOneGap() throws IOException {
        database.execute(TABLE);
        insertAndHear(1);
        server.stop();
        FileSystemUtils.copyRecursively(server.data(), standby);
        server.start();
        insertAndHear(2);

        server.stop();
        FileSystemUtils.deleteRecursively(server.data());
        FileSystemUtils.copyRecursively(standby, server.data());
        Files.setPosixFilePermissions(server.data(), PosixFilePermissions.fromString("rwx------"));
        promote();
        assertThat(count("t")).isOne();

        IndexListener index = new IndexListener();
        try (TestApp app = start(index)) {
            index.expect("MISSED t");
            app.awaitDelivery();
        }
        insertAndHear(3);
    }

    @Test
    void aFailoverThatLosesNothingUnderARunningApplicationIsNoGap() throws IOException {
        IndexListener index = new IndexListener();
        TestApp app = startWithTable(index);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        index.expect("INSERT t {id=1, v=a}");
        TestApp.eventually(() -> assertThat(app.status("index").lag()).isZero());
        String before = timeline();

        server.stop();
        promote();
        TestApp.eventually(() -> assertThat(timeline()).isNotEqualTo(before));
        database.execute("INSERT INTO t VALUES (2, 'b')");

        index.expect("INSERT t {id=2, v=b}");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
    }

    private String timeline() {
        return database.jdbc().queryForObject("SELECT timeline FROM observer.origin", String.class);
    }
}
