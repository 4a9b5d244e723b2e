package dev.observer.internal.listener;

import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Reads the {@code concurrency} of listener annotations. */
final class ConcurrencyAttribute {

    private ConcurrencyAttribute() {}

    static int parse(String text, String annotation, BeanMethod method, boolean durable, Environment environment) {
        String origin = annotation + " method " + ChangeListenerMethod.describe(method.method());
        String resolved = environment.resolveRequiredPlaceholders(text).strip();
        if (!resolved.matches("0*[1-9][0-9]{0,3}")) {
            throw new ConfigurationException(
                    origin + " has the concurrency \"" + resolved + "\".", "Give it a whole number from 1 to 9999.");
        }
        int calls = Integer.parseInt(resolved);
        if (calls > 1 && !durable) {
            throw new ConfigurationException(
                    origin + " has a concurrency, which only a durable listener can have.",
                    "Give it a name, as in durable = \"webhook\".");
        }
        return calls;
    }

    /** For methods that share a consumer. Threads are virtual where Boot's are. */
    static Concurrency agreed(List<Integer> calls, String consumer, Environment environment) {
        if (calls.stream().distinct().count() > 1) {
            throw new ConfigurationException(
                    "The methods of " + consumer + " differ in their concurrency: " + calls + ".",
                    "Give all the same, since they share their threads.");
        }
        boolean virtual = Runtime.version().feature() >= 21
                && environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false);
        return new Concurrency(
                calls.isEmpty() ? 1 : calls.get(0),
                virtual
                        ? prefix -> new VirtualThreadTaskExecutor(prefix).getVirtualThreadFactory()
                        : Concurrency::platformThreads);
    }
}
