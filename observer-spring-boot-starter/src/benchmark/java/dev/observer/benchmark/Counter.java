package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.springframework.util.Assert;

/** Counts the rows that a listener or Debezium has heard. */
class Counter {

    final AtomicLong heard = new AtomicLong();
    volatile LongConsumer onId = id -> {};
    private volatile long first;
    private volatile long last;

    void hear(long id) {
        onId.accept(id);
        last = System.nanoTime();
        if (heard.get() == 0) {
            first = last;
        }
        heard.incrementAndGet();
    }

    /** Waits until it has heard so many rows in all, and returns the moment of the last. */
    long await(long rows) {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        while (heard.get() < rows) {
            Assert.state(System.nanoTime() < deadline, "changes were lost");
            LockSupport.parkNanos(2_000_000);
        }
        Assert.state(heard.get() == rows, "changes were repeated");
        return last;
    }

    /** From the first row to the last, which leaves start-up out. */
    double rowsPerSecond(long rows) {
        return rows / ((await(rows) - first) / 1e9);
    }

    /** An ordinary listener, which reads a value of each change. */
    static class Live extends Counter {
        @ChangeListener(tables = "orders")
        void on(RowChange change) {
            hear((Long) change.key().get("id"));
        }
    }

    static class Durable extends Counter {
        @ChangeListener(tables = "orders", durable = "counter")
        void on(RowChange change) {
            hear((Long) change.key().get("id"));
        }
    }
}
