package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

@OnDatabases(SQLITE)
class SqliteDurableTest extends ContractTest {

    static class Webhook {
        final Semaphore answer = new Semaphore(0);
        final List<Object> called = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "webhook")
        void on(RowChange change) {
            called.add(change.key().get("id"));
            answer.acquireUninterruptibly();
        }
    }

    @Test
    void aListenerThatOutlastsTheShutdownGivesUpItsLeaseOnceItReturns() {
        Webhook webhook = new Webhook();
        try (TestApp app = startWithTable(webhook, "spring.lifecycle.timeout-per-shutdown-phase=100ms")) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
            TestApp.eventually(() -> assertThat(webhook.called).isNotEmpty());
        }
        start(webhook).execute("INSERT INTO t VALUES (2, 'b')");

        webhook.answer.release(10);

        TestApp.eventually(() -> assertThat(webhook.called).contains(2L));
    }
}
