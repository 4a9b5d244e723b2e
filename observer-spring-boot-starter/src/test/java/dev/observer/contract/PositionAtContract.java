package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.CatchUp;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Finding a place in the log by its time. */
@OnDatabases
class PositionAtContract extends ContractTest {

    @Test
    void findsTheChangesSinceATime() {
        check(startWithTable());
    }

    @Test
    void findsThemInAStoredLog() {
        check(startWithTable(new DurableContract.Index()));
    }

    private static void check(TestApp app) {
        for (int id = 1; id <= 9; id++) {
            app.execute("INSERT INTO t VALUES (" + id + ", 'old')");
        }
        app.awaitDelivery();
        Instant time = Instant.now().plusMillis(2);
        eventually(() -> assertThat(Instant.now()).isAfter(time));
        app.execute("INSERT INTO t VALUES (10, 'new')", "DELETE FROM t WHERE id = 1");
        app.awaitDelivery();
        assertThat(since(app, time).events())
                .extracting(TestApp::text)
                .containsExactly("INSERT t {id=10, v=new}", "DELETE t {id=1, v=old}");
        assertThat(since(app, Instant.EPOCH).tooOld()).isTrue();
        CatchUp future = since(app, time.plus(Duration.ofDays(1)));
        assertThat(future.tooOld()).isFalse();
        assertThat(future.events()).isEmpty();
    }

    private static CatchUp since(TestApp app, Instant time) {
        return app.observer().changesSince(app.observer().positionAt(time), 100, "t");
    }
}
