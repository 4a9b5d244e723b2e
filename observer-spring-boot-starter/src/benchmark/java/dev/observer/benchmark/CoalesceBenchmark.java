package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** What it costs to have net changes, from the start of a transaction until the listener has its last row. */
class CoalesceBenchmark {

    private static final int ROWS = 10_000;

    static class Net extends Counter {
        @ChangeListener(tables = "orders", coalesce = true)
        void on(RowChange change) {
            heard.incrementAndGet();
        }
    }

    static class Plain extends Counter {
        @ChangeListener(tables = "orders")
        void on(RowChange change) {
            heard.incrementAndGet();
        }
    }

    @Test
    void insertedAndUpdated() throws Exception {
        Net net = new Net();
        Plain plain = new Plain();
        try (TestDatabase one = withOrders();
                TestDatabase another = withOrders();
                App with = new App(one.url(), net);
                App without = new App(another.url(), plain)) {
            Costs.add(
                    "`coalesce`, a row that is inserted and updated",
                    "without",
                    new Rounds(3, 5, () -> micros(with, net, 1), () -> micros(without, plain, 2)));
        }
    }

    private static double micros(App app, Counter listener, int changesPerRow) {
        long expected = listener.heard.get() + (long) changesPerRow * ROWS;
        long first = App.nextIds(ROWS);
        long start = System.nanoTime();
        app.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            app.jdbc().update(App.bulkInsert("orders", first, ROWS));
            app.jdbc().update("UPDATE orders SET quantity = quantity + 1 WHERE id >= ?", first);
        });
        listener.await(expected);
        return (System.nanoTime() - start) / 1e3 / ROWS;
    }

    private static TestDatabase withOrders() {
        TestDatabase made = new SqliteDatabase();
        made.execute(App.table("orders", true));
        return made;
    }
}
