package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

/** A slow listener that is called 64 times at once. */
class ParallelBenchmark {

    private static final int ROWS = 3200;

    static class Webhook {

        private final CountDownLatch left = new CountDownLatch(ROWS);

        @ChangeListener(tables = "t", durable = "webhook", concurrency = "64")
        void on(RowChange change) throws InterruptedException {
            TimeUnit.MILLISECONDS.sleep(200);
            Assert.state(change.key().get("id", Integer.class) > 0, "This key always fails");
            left.countDown();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callsOf200Milliseconds(boolean oneKeyFails) throws Exception {
        Webhook webhook = new Webhook();
        try (SqliteDatabase database = new SqliteDatabase()) {
            database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
            try (TestApp app = database.start(webhook, "test.record=false", "logging.level.root=error")) {
                app.awaitDelivery();
                long start = System.nanoTime();
                app.execute("WITH RECURSIVE n(i) AS (SELECT " + (oneKeyFails ? 0 : 1)
                        + " UNION ALL SELECT i + 1 FROM n WHERE i < " + ROWS + ") INSERT INTO t SELECT i FROM n");
                Assert.state(webhook.left.await(1, TimeUnit.MINUTES), "changes were lost");
                double perSecond = ROWS / ((System.nanoTime() - start) / 1e9);
                new Results("`concurrency = \"64\"`, calls of 200 ms", "changes a second", "share of the ideal")
                        .add(oneKeyFails ? "while one key fails" : "all succeed", perSecond, perSecond / 320);
            }
        }
    }
}
