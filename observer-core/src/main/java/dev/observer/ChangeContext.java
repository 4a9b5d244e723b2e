package dev.observer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Attaches values, such as the user, to the changes that this thread writes. Listeners on every instance get them from
 * {@link RowChange#context()}.
 *
 * <pre>{@code
 * try (ChangeContext ignored = ChangeContext.with("user", name)) {
 *     orders.cancel(id);
 * }
 * }</pre>
 *
 * <p>JPA holds its writes back. So within a JPA transaction, opening and closing a context flush the {@code EntityManager}.
 */
public final class ChangeContext implements AutoCloseable {
    private static final int MOST_BYTES = 16 << 10;
    private static final ThreadLocal<ChangeContext> INNERMOST = new ThreadLocal<>();
    private static volatile boolean everUsed;

    private final Map<String, String> own;
    private final @Nullable ChangeContext outer;
    private final Thread thread = Thread.currentThread();
    private boolean used;
    private boolean closed;

    private ChangeContext(Map<String, String> own) {
        this.own = own;
        this.outer = INNERMOST.get();
    }

    /**
     * The values of the contexts that were closed within one transaction before any statement had run. They can only be meant for
     * a writer that holds its writes back, and that cannot be flushed. Of one key, the last closed wins.
     */
    private static final class Lingering implements TransactionSynchronization {
        private final Map<String, String> values = new HashMap<>();

        static @Nullable Lingering find() {
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
                for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
                    if (registered instanceof Lingering lingering) {
                        return lingering;
                    }
                }
            }
            return null;
        }
    }

    public static ChangeContext with(String key, String value) {
        return with(Map.of(key, value));
    }

    /**
     * Adds values until it is closed. They hide those of the same key from outer ones, and from providers.
     *
     * @throws IllegalArgumentException if the keys and values, with those of outer contexts, exceed 16 KB in UTF-8. Where the
     *     providers' values take them past that, the write throws it
     */
    public static ChangeContext with(Map<String, String> values) {
        everUsed = true;
        ChangeContext context = new ChangeContext(Map.copyOf(values));
        Map<String, String> all = new HashMap<>(values(false));
        all.putAll(context.own);
        requireWithinLimit(all);
        PersistenceContexts.flush();
        INNERMOST.set(context);
        return context;
    }

    private static void requireWithinLimit(Map<String, String> values) {
        long bytes = 0;
        for (Map.Entry<String, String> pair : values.entrySet()) {
            bytes += (long) pair.getKey().getBytes(UTF_8).length
                    + pair.getValue().getBytes(UTF_8).length;
        }
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("With the values that are attached already, this ChangeContext has "
                    + bytes + " bytes, and the limit is 16 KB. Store a large value in a table, and attach its id.");
        }
    }

    /** What is attached on this thread, without the providers' values. */
    public static Map<String, String> current() {
        return everUsed ? values(true) : Map.of();
    }

    private static Map<String, String> values(boolean use) {
        Map<String, String> values = new HashMap<>();
        for (ChangeContext context = INNERMOST.get(); context != null; context = context.outer) {
            if (!context.closed) {
                context.own.forEach(values::putIfAbsent);
                context.used |= use;
            }
        }
        Lingering lingering = Lingering.find();
        if (lingering != null) {
            lingering.values.forEach(values::putIfAbsent);
        }
        return Map.copyOf(values);
    }

    /**
     * Closing twice does no harm.
     *
     * @throws IllegalStateException on another thread than the one that opened it
     */
    @Override
    public void close() {
        Assert.state(
                thread.equals(Thread.currentThread()), "A ChangeContext must be closed on the thread that opened it.");
        if (closed) {
            return;
        }
        try {
            used |= PersistenceContexts.flush();
        } finally {
            detach();
        }
    }

    private void detach() {
        closed = true;
        ChangeContext innermost = INNERMOST.get();
        while (innermost != null && innermost.closed) {
            innermost = innermost.outer;
        }
        if (innermost == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(innermost);
        }
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            Lingering lingering = Lingering.find();
            if (used) {
                if (lingering != null) {
                    lingering.values.keySet().removeAll(own.keySet());
                }
                return;
            }
            if (lingering == null) {
                lingering = new Lingering();
                TransactionSynchronizationManager.registerSynchronization(lingering);
            }
            lingering.values.putAll(own);
        }
    }
}
