package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers.State;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** A durable listener gets a change only after its instance's live listeners have. */
@OnDatabases
public class LiveFirstContract extends ContractTest {

    static class Cache {
        final Gate gate = new Gate();

        @ChangeListener(tables = "t")
        void evict(RowChange change) {
            gate.pass();
        }
    }

    static class Index extends Ear {
        @ChangeListener(tables = "t", durable = "index", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    private final Cache cache = new Cache();
    private final Index index = new Index();

    private TestApp startBoth() {
        TestApp app = startWithTable(cache, index);
        closing(cache.gate);
        app.awaitDelivery();
        return app;
    }

    @Test
    void aChangeWaitsForALiveListenerWhichTheStatusNames() {
        TestApp app = startBoth();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.awaitState("index", State.ACTIVE, "waits for live listener", "evict");
        assertThat(index.take()).isEmpty();

        cache.gate.open();
        index.expect("INSERT t {id=1, v=a}");
        eventually(() -> assertThat(app.status("index").reason()).isNull());
    }

    @Test
    void soDoesASnapshotThatReflectsIt() {
        TestApp app = startBoth();
        app.consumers().pause("index");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        cache.gate.awaitArrival();
        app.consumers().resnapshot("index");
        app.consumers().resume("index");
        app.awaitState("index", State.ACTIVE, "waits for live listener");
        assertThat(index.take()).isEmpty();

        cache.gate.open();
        index.expect("SNAPSHOT t {id=1, v=a}");
    }
}
