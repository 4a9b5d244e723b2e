package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.observer.RowChange;
import dev.observer.support.Mirror;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Delivery goes on after faults, with nothing lost or repeated. The server is this test's own. */
class PostgresFaultTest extends PostgresTest {

    private static PostgresServer server;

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

    private interface Fault {
        void strike() throws Exception;
    }

    private void assertSurvives(TestApp app, Fault fault) throws Exception {
        AtomicInteger next = new AtomicInteger();
        AtomicBoolean over = new AtomicBoolean();
        Parallel.run(2, thread -> {
            if (thread == 0) {
                await().until(() -> next.get() > 10);
                fault.strike();
                over.set(true);
            }
            while (!over.get()) {
                catchThrowable(() -> database.execute("INSERT INTO t VALUES (" + next.incrementAndGet() + ")"));
            }
        });
        await().atMost(TestApp.TIMEOUT)
                .ignoreExceptions()
                .untilAsserted(() -> database.execute("INSERT INTO t VALUES (" + next.incrementAndGet() + ")"));

        Mirror mirror = new Mirror();
        app.events().forEach(mirror::apply);
        mirror.assertEquals(database.jdbc(), "t");
    }

    @Test
    void survivesAKilledBackend() throws Exception {
        assertSurvives(
                startWithTable(),
                () -> assertThat(
                                count(
                                        "(SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'observer') killed"))
                        .isOne());
    }

    @Test
    void survivesARestart() throws Exception {
        assertSurvives(startWithTable(), () -> {
            server.stop();
            server.start();
        });
    }

    @Test
    void survivesACrash() throws Exception {
        assertSurvives(startWithTable(), () -> server.crash(database));
    }

    @Test
    void aCrashThatEmptiesAnUnloggedTableIsAGapInThatTable() throws Exception {
        database.execute("CREATE UNLOGGED TABLE scratch (id int)", "INSERT INTO scratch VALUES (1)");
        TestApp app = startWithTable();

        server.crash(database);

        TestApp.eventually(
                () -> assertThat(app.eventsSoFar()).map(TestApp::text).containsExactly("MISSED scratch"));
    }

    @Test
    void survivesAHalfOpenSocket() throws Exception {
        Relay relay = closing(new Relay(server));
        database.execute(TABLE);
        TestApp app = closing(new TestApp(postgres().urlVia(relay.port())));
        app.awaitDelivery();

        assertSurvives(app, relay::goHalfOpen);
    }

    @Test
    void hearsAPreparedTransactionWhenItIsCommitted() {
        TestApp app = startWithTable();
        database.execute(
                "BEGIN",
                "INSERT INTO t VALUES (1, 'prepared')",
                "PREPARE TRANSACTION 'x'",
                "INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}");

        database.execute("COMMIT PREPARED 'x'");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=prepared}");
    }

    @Test
    void noticesARewoundServerEvenAfterItHasCaughtUp(@TempDir Path backup) throws Exception {
        TestApp app = startWithTable("spring.datasource.hikari.max-lifetime=0");
        server.stop();
        FileSystemUtils.copyRecursively(server.data(), backup);
        server.start();
        database.execute("INSERT INTO t VALUES (1, 'lost')");
        String lost = app.events(RowChange.class).get(0).id();

        app.context().stop();
        server.stop();
        for (File file : server.data().toFile().listFiles()) {
            FileSystemUtils.deleteRecursively(file);
        }
        FileSystemUtils.copyRecursively(backup, server.data());
        server.start();
        database.execute("INSERT INTO t VALUES (2, 'other')", "INSERT INTO t VALUES (3, 'other')");
        app.context().start();
        assertThat(app.heard()).containsExactly("MISSED t");

        database.execute("DELETE FROM t WHERE id = 2");
        assertThat(app.events(RowChange.class))
                .singleElement()
                .extracting(RowChange::id)
                .asString()
                .doesNotStartWith(lost.substring(0, lost.indexOf('-')));
    }
}
