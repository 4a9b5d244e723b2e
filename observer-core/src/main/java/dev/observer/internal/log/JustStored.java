package dev.observer.internal.log;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that this instance's relay has last committed to the log. Its reader takes them from here, and so saves
 * a round trip.
 *
 * @param <T> their stored form
 */
public final class JustStored<T> {

    /** For a larger write the round trip hardly counts. */
    public static final int MOST_BYTES = 64 << 10;

    private final AtomicReference<@Nullable Batch<T>> last = new AtomicReference<>();

    /**
     * Whole transactions.
     *
     * @param previous the transaction before them, as the relay stored it in the same term
     * @param begunAt before they were written, by {@link System#nanoTime()}
     * @param consumers as in {@link ChangeLog.Page}
     */
    public record Batch<T>(
            HighWaterMark.Mark previous, HighWaterMark.Mark newest, long begunAt, long consumers, T content) {

        public ChangeLog.Bounds bounds() {
            return new ChangeLog.Bounds(newest.epoch(), 0, newest.transaction(), previous.fingerprint(), newest);
        }
    }

    /** Must follow each write that adds transactions, before the reader is woken. Null if they are not handed over. */
    public void set(@Nullable Batch<T> batch) {
        last.set(batch);
    }

    /** Null unless they directly follow this transaction. */
    public @Nullable Batch<T> takeAfter(HighWaterMark.Mark known) {
        Batch<T> batch = last.getAndSet(null);
        return batch != null && batch.previous().equals(known) && batch.newest().epoch() == known.epoch()
                ? batch
                : null;
    }
}
