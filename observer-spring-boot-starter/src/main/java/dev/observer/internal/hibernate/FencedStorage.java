package dev.observer.internal.hibernate;

import java.util.Arrays;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.cache.spi.support.DomainDataStorageAccess;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a transaction that began before an eviction from caching what it read, which may be the old row. Hibernate's soft
 * locks do that only for {@code READ_WRITE}, and not when a region is cleared.
 */
final class FencedStorage implements DomainDataStorageAccess {
    /** Keys share these, so that memory is fixed. A collision only keeps an entry out until its next load. */
    private static final int STRIPES = 512;

    private final DomainDataStorageAccess storage;
    private final RegionFactory clock;
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private final long[] evictedAt = new long[STRIPES];

    FencedStorage(DomainDataStorageAccess storage, RegionFactory clock) {
        this.storage = storage;
        this.clock = clock;
        Arrays.fill(evictedAt, Long.MIN_VALUE);
    }

    void invalidate(Object key) {
        lock.writeLock().lock();
        try {
            evictedAt[stripe(key)] = clock.nextTimestamp();
            // A soft lock holds no value, and a transaction of this instance may rely on it.
            Object held = storage.getFromCache(key, null);
            if (held != null && !(held instanceof SoftLock)) {
                storage.evictData(key);
            }
        } finally {
            lock.writeLock().unlock();
        }
    }

    void fenceAll() {
        lock.writeLock().lock();
        try {
            Arrays.fill(evictedAt, clock.nextTimestamp());
        } finally {
            lock.writeLock().unlock();
        }
    }

    private static int stripe(Object key) {
        return Math.floorMod(key.hashCode(), STRIPES);
    }

    @Override
    public void putFromLoad(Object key, Object value, SharedSessionContractImplementor session) {
        putUnlessLate(key, value, session, () -> storage.putFromLoad(key, value, session));
    }

    @Override
    public void putIntoCache(Object key, Object value, SharedSessionContractImplementor session) {
        putUnlessLate(key, value, session, () -> storage.putIntoCache(key, value, session));
    }

    private void putUnlessLate(Object key, Object value, SharedSessionContractImplementor session, Runnable put) {
        lock.readLock().lock();
        try {
            if (value instanceof SoftLock
                    || session.getCacheTransactionSynchronization().getCachingTimestamp() > evictedAt[stripe(key)]) {
                put.run();
            } else {
                // The put may have been meant to replace the transaction's own soft lock.
                storage.removeFromCache(key, session);
            }
        } finally {
            lock.readLock().unlock();
        }
    }

    @Override
    public @Nullable Object getFromCache(Object key, SharedSessionContractImplementor session) {
        return storage.getFromCache(key, session);
    }

    @Override
    public void removeFromCache(Object key, SharedSessionContractImplementor session) {
        storage.removeFromCache(key, session);
    }

    @Override
    public void clearCache(SharedSessionContractImplementor session) {
        storage.clearCache(session);
    }

    @Override
    public boolean contains(Object key) {
        return storage.contains(key);
    }

    @Override
    public void evictData() {
        storage.evictData();
    }

    @Override
    public void evictData(Object key) {
        storage.evictData(key);
    }

    @Override
    public void release() {
        storage.release();
    }
}
