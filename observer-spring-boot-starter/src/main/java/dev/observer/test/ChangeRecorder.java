package dev.observer.test;

import dev.observer.DatabaseEvent;
import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.assertj.core.api.AssertProvider;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Records what is committed, for a test to assert on. Each way of reading it first waits for delivery.
 *
 * <pre>{@code
 * try (ChangeRecorder changes = new ChangeRecorder(observer).record("orders")) {
 *     orders.place("tea");
 *     assertThat(changes).hasInserted("orders", Map.of("product", "tea"));
 * }
 * }</pre>
 */
public final class ChangeRecorder implements AssertProvider<ChangesAssert>, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final DatabaseObserver observer;
    private final List<DatabaseEvent> events = Collections.synchronizedList(new ArrayList<>());
    private @Nullable Subscription subscription;

    public ChangeRecorder(DatabaseObserver observer) {
        this.observer = observer;
    }

    /** Forgets all so far, and records these tables from now on. With none, it records all that are observed anyway. */
    public ChangeRecorder record(String... tables) {
        Subscription earlier = subscription;
        // The new one first, so that the tables are observed without a break.
        subscription = observer.subscribe(events::add, tables);
        if (earlier != null) {
            earlier.close();
        }
        clear();
        return this;
    }

    /** Forgets what has been committed so far. */
    public void clear() {
        awaitDelivery();
        events.clear();
    }

    /**
     * Every event so far.
     *
     * @throws AssertionError within a transaction, since nothing of that can have been heard
     */
    public List<DatabaseEvent> events() {
        Assert.state(subscription != null, "The recorder is not recording. Call record() first.");
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new AssertionError(
                    "Changes are published when they are committed, but this test is in a transaction, which Spring by default rolls back at its end."
                            + " Call TestTransaction.flagForCommit() and TestTransaction.end() first, or annotate the test @Transactional(propagation = NOT_SUPPORTED).");
        }
        awaitDelivery();
        return List.copyOf(events);
    }

    /** The row changes among {@link #events()}. */
    public List<RowChange> changes() {
        return events().stream()
                .filter(RowChange.class::isInstance)
                .map(RowChange.class::cast)
                .toList();
    }

    private void awaitDelivery() {
        if (!observer.awaitDelivery(TIMEOUT)) {
            throw new AssertionError("What was committed has not been delivered within " + TIMEOUT.toSeconds()
                    + " seconds. A listener may be stuck, or the database unreachable.");
        }
    }

    /** For {@code Assertions.assertThat(recorder)}. */
    @Override
    public ChangesAssert assertThat() {
        return new ChangesAssert(events());
    }

    @Override
    public void close() {
        if (subscription != null) {
            subscription.close();
            subscription = null;
        }
    }
}
