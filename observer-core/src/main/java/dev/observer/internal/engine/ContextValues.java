package dev.observer.internal.engine;

import dev.observer.ChangeContext;
import dev.observer.ChangeContextProvider;
import dev.observer.internal.delivery.Lineage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** What is to be attached to the changes that the calling thread writes now. */
final class ContextValues implements Supplier<Map<String, String>> {
    private static final Log LOG = LogFactory.getLog(ContextValues.class);

    /** A provider may write to the database itself. */
    private final ThreadLocal<Boolean> asking = new ThreadLocal<>();

    private final AtomicBoolean warned = new AtomicBoolean();
    private final List<ChangeContextProvider> providers = new CopyOnWriteArrayList<>();

    void use(List<ChangeContextProvider> found) {
        found.forEach(this::add);
    }

    void add(ChangeContextProvider provider) {
        providers.add(provider);
    }

    void remove(ChangeContextProvider provider) {
        providers.remove(provider);
    }

    @Override
    public Map<String, String> get() {
        return Lineage.addedTo(applications());
    }

    private Map<String, String> applications() {
        if (providers.isEmpty() || asking.get() != null) {
            return ChangeContext.current();
        }
        Map<String, String> values = new HashMap<>();
        asking.set(true);
        try {
            providers.forEach(provider -> values.putAll(ask(provider)));
        } finally {
            asking.remove();
        }
        values.putAll(ChangeContext.current());
        return Map.copyOf(values);
    }

    private Map<String, String> ask(ChangeContextProvider provider) {
        try {
            return Map.copyOf(provider.values());
        } catch (RuntimeException failure) {
            // Each time, but only once with the stack trace.
            LOG.warn(
                    "A statement runs without the values of "
                            + provider.getClass().getName() + ", which failed or gave a null.",
                    warned.getAndSet(true) ? null : failure);
            return Map.of();
        }
    }
}
