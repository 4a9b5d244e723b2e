package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
@OnDatabases(SQLITE)
class SqliteOperatingTest extends ContractTest {

    /** Each first call lasts until it is interrupted, and then returns as if nothing had happened. */
    static class Stubborn {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final CountDownLatch arrived = new CountDownLatch(2);

        @ChangeListener(tables = "t")
        void live(RowChange change) {
            // The durable listener gets the earlier rows only once this has returned.
            if (change.key().get("id", Integer.class) > 2) {
                linger("live");
            }
        }

        @ChangeListener(tables = "t", durable = "parts")
        void durable(RowChange change) {
            linger("durable");
        }

        @ChangeListener(durable = "parts")
        void part(ChangeSet set) {
            calls.add("part");
        }

        private void linger(String kind) {
            calls.add(kind);
            arrived.countDown();
            try {
                new CountDownLatch(Collections.frequency(calls, kind) == 1 ? 1 : 0).await();
            } catch (InterruptedException interrupted) {
                calls.add("interrupted");
            }
        }
    }

    @Test
    void noListenerIsCalledAfterAShutdownThatTimedOut() throws InterruptedException {
        Stubborn stubborn = new Stubborn();
        TestApp app = startWithTable(stubborn, "spring.lifecycle.timeout-per-shutdown-phase=50ms");
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        TestApp.eventually(() -> assertThat(stubborn.calls).contains("durable"));
        app.execute("INSERT INTO t VALUES (3, 'c'), (4, 'd')");
        stubborn.arrived.await();

        app.context().stop();
        assertThat(stubborn.calls).containsExactlyInAnyOrder("live", "durable", "interrupted", "interrupted");

        app.context().start();
        assertThat(app.heardRows()).endsWith("MISSED t");
        assertThat(stubborn.calls).contains("part");
    }

    @Test
    void droppingChangesIsLoggedWhileTheListenerStillHangs(CapturedOutput output) {
        TestApp app = startWithTable("observer.delivery.buffer-size=1B", "observer.delivery.spill-size=0B");
        Gate gate = closing(new Gate());
        app.observer().subscribe(event -> gate.pass(), "t");
        IntStream.range(0, 5).forEach(id -> app.execute("INSERT INTO t VALUES (" + id + ", '')"));
        assertThat(output.getAll()).contains("Changes are being dropped", "spill-size");
    }

    @Test
    void aReplicaCanBePausedAndRefusesWhatWouldMakeItDiffer() {
        TestDatabase target = closing(new SqliteDatabase("journal_mode=WAL&busy_timeout=20000"));
        target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        TestApp app = startWithTable("observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=t");
        DurableConsumers consumers = app.consumers();
        app.awaitDelivery();
        consumers.pause("replica.r");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.awaitDelivery();
        assertThat(target.jdbc().queryForList("SELECT id FROM t")).isEmpty();
        assertThat(app.status("replica.r").age()).isPositive();

        assertThatThrownBy(() -> consumers.skip("replica.r")).hasMessageContaining("cannot skip");
        assertThatThrownBy(() -> consumers.rewind("replica.r", Instant.now()))
                .hasMessageContaining("cannot be rewound");
        consumers.resume("replica.r");
        TestApp.eventually(
                () -> assertThat(target.jdbc().queryForList("SELECT id FROM t")).hasSize(1));
    }
}
