package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.MessageType;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.IndexListener;
import dev.observer.support.Jvm;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Failures that are not the listener's lose nothing, on every database. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class OutageContract extends ContractTest {

    private static final String QUICK = "observer.retry.initial-delay=10ms";
    private static final String ONE_ATTEMPT = "observer.retry.max-attempts=1";

    @Test
    void theCursorWaitsForADeadLetterThatCannotBeWritten() throws Exception {
        IndexListener index = new IndexListener();
        index.failOn("v=bad");
        TestApp app = startWithTable(index, QUICK, ONE_ATTEMPT);
        app.awaitDelivery();

        try (AutoCloseable ignored = database.refuseDeadLetters()) {
            app.execute("INSERT INTO t VALUES (1, 'bad')", "INSERT INTO t VALUES (2, 'b')");
            TestApp.eventually(() -> assertThat(index.failures()).isGreaterThan(1));
            app.awaitState("index", DurableConsumers.State.RETRYING);
            assertThat(index.take()).isEmpty();
        }

        index.expect("INSERT t {id=2, v=b}");
        assertThat(app.consumers().deadLetters("index"))
                .flatMap(DurableConsumers.DeadLetter::events)
                .map(TestApp::text)
                .containsExactly("INSERT t {id=1, v=bad}");
    }

    @MessageType("payment")
    record Payment(int cents) {}

    static class InTransactions extends Ear {
        final List<Payment> payments = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "ledger", transactional = true)
        void on(RowChange change) {
            hear(change);
        }

        @InboxListener
        void on(Payment payment) {
            payments.add(payment);
        }
    }

    @Test
    void anExhaustedPoolUsesUpNoAttempts(CapturedOutput output) throws SQLException {
        InTransactions listeners = new InTransactions();
        TestApp app = startWithTable(
                listeners,
                QUICK,
                ONE_ATTEMPT,
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.datasource.hikari.connection-timeout=250");
        app.awaitDelivery();
        TestApp writer = start();

        try (Connection ignored = app.connect()) {
            writer.execute("INSERT INTO t VALUES (1, 'a')");
            writer.bean(Inbox.class).accept("key", new Payment(5));
            TestApp.eventually(() -> assertThat(output)
                    .contains("\"ledger\" failed, and tries again", "\"inbox\" failed, and tries again"));
        }

        listeners.expect("INSERT t {id=1, v=a}");
        TestApp.eventually(() -> assertThat(listeners.payments).containsExactly(new Payment(5)));
        assertThat(writer.consumers().deadLetters("ledger")).isEmpty();
        assertThat(writer.bean(Inbox.class).find("key").orElseThrow().attempts())
                .isZero();
    }

    @Test
    void aRunningListenerSaysThatItWasRemoved(CapturedOutput output) {
        startWithTable(new IndexListener()).awaitDelivery();

        start().consumers().remove("index");

        TestApp.eventually(() -> assertThat(output).contains("\"index\" was removed, and gets no more changes"));
    }

    /** The JVM whose heap fills. */
    public static final class Glutton {
        private static final Duration FULL_FOR = Duration.ofSeconds(4);
        private static Object[] ballast;

        private Glutton() {}

        public static void main(String[] arguments) {
            IndexListener index = new IndexListener();
            try (TestApp app = new TestApp(arguments[0], index, "observer.schema-check-interval=200ms")) {
                app.execute("INSERT INTO t VALUES (1, 'before')");
                index.expect("INSERT t {id=1, v=before}");
                app.events();

                fillHeap();

                app.execute("INSERT INTO t VALUES (2, 'after')", "ALTER TABLE t ADD COLUMN w TEXT");
                TestApp.eventually(() -> assertThat(index.take()).contains("INSERT t {id=2, v=after}"));
                assertThat(app.heard()).contains("INSERT t {id=2, v=after}", "ALTERED t [id, v, w]");
                TestApp.eventually(() -> assertThat(app.bean(HealthIndicator.class)
                                .health()
                                .getStatus()
                                .getCode())
                        .isEqualTo("UP"));
            }
        }

        private static void fillHeap() {
            long end = System.nanoTime() + FULL_FOR.toNanos();
            int size = 1 << 16;
            while (size > 1 || System.nanoTime() < end) {
                try {
                    Object[] next = new Object[size];
                    next[0] = ballast;
                    ballast = next;
                } catch (OutOfMemoryError full) {
                    size = Math.max(1, size / 16);
                }
            }
            ballast = null;
        }
    }

    @Test
    @Tag("slow")
    void deliveryGoesOnAfterTheHeapWasFull() throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        try (Jvm jvm = new Jvm(List.of("-Xmx48m"), Glutton.class, database.url())) {
            jvm.assertSucceeds();
        }
    }
}
