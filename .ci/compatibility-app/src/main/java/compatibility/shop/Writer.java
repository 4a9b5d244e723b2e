package compatibility.shop;

import dev.observer.ChangeContext;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Writes in transactions that name this instance in their context. */
@Component
class Writer {
    private static final int MILLIS_BETWEEN_WRITES = 50;

    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final Outbox outbox;
    private final Inbox inbox;
    private final String instance;
    private final Semaphore stop = new Semaphore(0);
    private final CompletableFuture<Integer> end = new CompletableFuture<>();

    Writer(
            JdbcTemplate jdbc,
            TransactionTemplate transactions,
            Outbox outbox,
            Inbox inbox,
            @Value("${shop.name}") String instance) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.outbox = outbox;
        this.inbox = inbox;
        this.instance = instance;
    }

    void execute(String sql) {
        inTransaction(() -> jdbc.execute(sql));
    }

    /** Keeps adding an item, a message and an inbox message at a time, numbered from {@code first}. */
    void start(int first) {
        Thread thread = new Thread(() -> {
            try {
                int id = first;
                do {
                    write(id++);
                } while (!stop.tryAcquire(MILLIS_BETWEEN_WRITES, TimeUnit.MILLISECONDS));
                end.complete(id);
            } catch (InterruptedException | RuntimeException | Error failure) {
                end.completeExceptionally(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the first number that was not written, or throws what a write failed with. */
    int stop() {
        stop.release();
        return end.join();
    }

    /** Throws what a write has failed with. */
    void check() {
        end.getNow(0);
    }

    private void write(int id) {
        inTransaction(() -> {
            jdbc.update("INSERT INTO items (id, name) VALUES (?, 'x')", id);
            outbox.publish(new Note(id + " by " + instance));
            inbox.accept("k" + id, new Note("x by " + instance));
        });
    }

    private void inTransaction(Runnable work) {
        try (ChangeContext ignored = ChangeContext.with("by", instance)) {
            transactions.executeWithoutResult(status -> work.run());
        }
    }
}
