package dev.observer.internal.listener;

import dev.observer.internal.durable.RestartOrPause;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Keeps a key out of two calls at once, of which the one that loaded the older state might write last. */
final class KeysInUse {

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition released = lock.newCondition();
    private final Set<Object> used = new HashSet<>();

    /** Calls with the keys that are free, and again with the others as they become so. */
    void call(Set<Object> keys, Consumer<Set<Object>> call) {
        Set<Object> left = new LinkedHashSet<>(keys);
        while (!left.isEmpty()) {
            Set<Object> taken = take(left);
            try {
                call.accept(Collections.unmodifiableSet(taken));
            } finally {
                release(taken);
            }
            left.removeAll(taken);
        }
    }

    private Set<Object> take(Set<Object> wanted) {
        lock.lock();
        try {
            while (used.containsAll(wanted)) {
                released.await();
            }
            Set<Object> free = new LinkedHashSet<>(wanted);
            free.removeAll(used);
            used.addAll(free);
            return free;
        } catch (InterruptedException interrupted) {
            throw RestartOrPause.restart();
        } finally {
            lock.unlock();
        }
    }

    private void release(Set<Object> keys) {
        lock.lock();
        try {
            used.removeAll(keys);
            released.signalAll();
        } finally {
            lock.unlock();
        }
    }
}
