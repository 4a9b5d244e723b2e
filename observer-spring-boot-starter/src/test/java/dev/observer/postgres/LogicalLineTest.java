package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What lies between the relay and the server. */
class LogicalLineTest extends LogicalTest {

    private TestApp streamBy(Relay line) {
        database.execute(TABLE);
        TestApp app = startLogical(
                "observer.postgres.replication.url=" + postgres().urlVia(line.port()) + "&sslmode=disable");
        app.awaitDelivery();
        return app;
    }

    private List<String> sender() {
        return column("SELECT active_pid FROM pg_replication_slots WHERE database = current_database()");
    }

    @Test
    void theStreamPassesAPoolerAndIsOpenedAgainWhenItsLineGoesDead() throws Exception {
        Relay line = closing(new Relay(postgres().server()).withOwnProcessIds());
        TestApp app = streamBy(line);

        line.goHalfOpen();
        database.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    @Tag("slow")
    void aSenderThatIsSilentButStillThereIsWaitedFor() throws Exception {
        Relay line = closing(new Relay(postgres().server()));
        TestApp app = streamBy(line);
        List<String> before = sender();

        Runnable release = line.holdAnswers();
        database.execute("INSERT INTO t VALUES (1, 'a')");
        Awaitility.await()
                .during(Duration.ofSeconds(17))
                .atMost(TestApp.TIMEOUT)
                .until(() -> sender().equals(before));
        release.run();

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(sender()).isEqualTo(before);
    }
}
