package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.Jvm;
import dev.observer.support.TestApp;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Snapshots under a small heap. */
@Tag("slow")
class PostgresLargeRowsTest extends PostgresTest {

    /** Takes a snapshot of small and large rows, and then one that meets a row beyond the limit. */
    public static final class Main {
        private final AtomicLong characters = new AtomicLong();

        @ChangeListener(tables = "t", durable = "${consumer}", snapshot = true)
        void on(RowChange change) {
            characters.addAndGet(change.after().get("v").toString().length());
        }

        public static void main(String[] arguments) {
            Main listener = new Main();
            try (TestApp app = new TestApp(arguments[0], listener, "consumer=first", "test.record=false")) {
                app.awaitDelivery();
                assertThat(listener.characters).hasValue(1 + 250 * 600_000L);
                app.execute(
                        "ALTER TABLE t ALTER v TYPE text USING CASE id WHEN 0 THEN repeat('x', 20000000) ELSE '' END");
            }
            try (TestApp app = new TestApp(arguments[0], new Main(), "consumer=second", "test.record=false")) {
                app.awaitState("second", DurableConsumers.State.PAUSED, "public.t", "a tenth of the heap");
            }
        }
    }

    @Test
    void aSmallRowBeforeLargeOnesDoesNotFillTheHeapAndAHugeOnePauses() throws Exception {
        database.execute(
                TABLE,
                "INSERT INTO t VALUES (0, 'a')",
                "INSERT INTO t SELECT i, repeat('x', 600000) FROM generate_series(1, 250) i");
        try (Jvm jvm = new Jvm("128m", Main.class, database.url() + "&preferQueryMode=simple")) {
            jvm.assertSucceeds();
        }
    }
}
