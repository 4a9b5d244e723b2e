package dev.observer.internal.durable;

import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.support.AwaitableCounter;
import dev.observer.internal.support.Deadline;
import dev.observer.internal.support.FlushRequests;
import dev.observer.internal.support.Threads;
import dev.observer.internal.support.Workers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread that saves the cursors of an instance's consumers together, where nothing else about them has changed. */
final class CursorWriter {

    private static final Log LOG = LogFactory.getLog(CursorWriter.class);
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final ConsumerTable table;
    private final AwaitableCounter wakes = new AwaitableCounter();
    private final FlushRequests flushes = new FlushRequests();
    private final Set<String> failed = ConcurrentHashMap.newKeySet();

    /** A crash repeats the calls that these have yet to record. */
    private final Batch handled = new Batch(Duration.ofMillis(100));

    /** These have only passed other tables. They matter to pruning, and to the lag that other instances show. */
    private final Batch passed = new Batch(Duration.ofSeconds(1));

    private volatile boolean running = true;
    private @Nullable Thread thread;

    CursorWriter(ConsumerTable table) {
        this.table = table;
    }

    void start(Workers workers) {
        thread = workers.start("cursors", this::run);
    }

    void stop() {
        running = false;
        wakes.advance();
        Threads.join(thread, Duration.ofMillis(200));
    }

    /** Has the record saved in place of the consumer's earlier one. */
    synchronized void offer(ConsumerRecord record, boolean hasHandledChanges) {
        Batch batch = hasHandledChanges || handled.records.containsKey(record.name()) ? handled : passed;
        boolean first = batch.records.isEmpty();
        withdraw(record.name());
        batch.records.put(record.name(), record);
        if (first) {
            wakes.advance();
        }
    }

    /** The consumer saves its record by itself. */
    synchronized void withdraw(String consumer) {
        handled.records.remove(consumer);
        passed.records.remove(consumer);
    }

    /** Whether the consumer's offer could not be saved since it last asked. It must then try by itself, and so meets the cause. */
    boolean takeFailure(String consumer) {
        return failed.remove(consumer);
    }

    /** Waits until all that has been offered was tried. */
    void flush(Deadline deadline) {
        if (running) {
            flushes.await(wakes::advance, deadline);
        }
    }

    private void run() {
        while (running) {
            long woken = wakes.count();
            long asked = flushes.latest();
            write(takeDue(flushes.isPending()));
            flushes.complete(asked);
            if (running) {
                wakes.await(woken + 1, nextDue());
                Thread.interrupted();
            }
        }
        flushes.complete(Long.MAX_VALUE);
    }

    private synchronized List<ConsumerRecord> takeDue(boolean all) {
        List<ConsumerRecord> due = new ArrayList<>();
        for (Batch batch : List.of(handled, passed)) {
            if (!batch.records.isEmpty() && (all || batch.due.hasPassed())) {
                due.addAll(batch.records.values());
                batch.records.clear();
                batch.due = Deadline.after(batch.interval);
            }
        }
        return due;
    }

    private synchronized Deadline nextDue() {
        Deadline next = Deadline.after(IDLE);
        for (Batch batch : List.of(handled, passed)) {
            if (!batch.records.isEmpty() && batch.due.nanosLeft() < next.nanosLeft()) {
                next = batch.due;
            }
        }
        return next;
    }

    private void write(List<ConsumerRecord> records) {
        boolean written = records.isEmpty();
        try {
            if (!written) {
                table.advanceLater(records);
                written = true;
            }
        } catch (SQLException | RuntimeException failure) {
            LOG.debug("Could not save the cursors together. Each consumer will save its own.", failure);
        } finally {
            if (!written) {
                records.forEach(record -> failed.add(record.name()));
            }
        }
    }

    /** Records that are written at most once in an interval. */
    private static final class Batch {
        private final Map<String, ConsumerRecord> records = new HashMap<>();
        private final Duration interval;
        private Deadline due = Deadline.after(Duration.ZERO);

        Batch(Duration interval) {
            this.interval = interval;
        }
    }
}
