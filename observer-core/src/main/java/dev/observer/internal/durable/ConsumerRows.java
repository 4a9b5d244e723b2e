package dev.observer.internal.durable;

import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The stored rows of all consumers. One query answers every consumer that needs nothing newer. */
final class ConsumerRows {

    private final Storage storage;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Reading newest;

    /**
     * One answer of the database.
     *
     * @param askedAt by {@link System#nanoTime()}
     * @param rows null while there is no log
     */
    record Reading(long askedAt, ConsumerTable.@Nullable Rows rows) {}

    ConsumerRows(Storage storage) {
        this.storage = storage;
    }

    /** A reading that has all that was committed before this moment of {@link System#nanoTime()}. */
    Reading after(long moment) throws SQLException {
        Reading known = newest;
        if (known != null && known.askedAt() - moment > 0) {
            return known;
        }
        lock.lock();
        try {
            known = newest;
            if (known == null || known.askedAt() - moment <= 0) {
                long now = System.nanoTime();
                known = new Reading(
                        now, storage.log().exists() ? storage.consumers().lookUpAll() : null);
                newest = known;
            }
            return known;
        } finally {
            lock.unlock();
        }
    }
}
