package dev.observer.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/**
 * Gives the durable consumers to the context under test. Spring keeps earlier contexts in its cache, and unless it
 * pauses them, one on the same database would hold the leases and get the changes.
 */
final class LeaseHandover extends AbstractTestExecutionListener {

    private static final String IN_USE = LeaseHandover.class.getName();

    /** How many test methods each context is running. One that runs any, in parallel to this one, is left alone. */
    private static final Map<ObserverLifecycle, Integer> KNOWN = new WeakHashMap<>();

    // After the context is loaded, and before the test's transaction begins and may hold the only connection.
    @Override
    public int getOrder() {
        return 3400;
    }

    // For a context none of whose test methods comes to run.
    @Override
    public void prepareTestInstance(TestContext test) {
        List<ObserverLifecycle> own = lifecycles(test);
        synchronized (KNOWN) {
            own.forEach(lifecycle -> KNOWN.putIfAbsent(lifecycle, 0));
        }
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        List<ObserverLifecycle> own = lifecycles(test);
        if (own.isEmpty()) {
            return;
        }
        synchronized (KNOWN) {
            own.forEach(lifecycle -> KNOWN.merge(lifecycle, 1, Integer::sum));
            test.setAttribute(IN_USE, own);
            boolean freed = false;
            for (Map.Entry<ObserverLifecycle, Integer> other : KNOWN.entrySet()) {
                freed |= other.getValue() == 0 && other.getKey().stopConsumers();
            }
            for (ObserverLifecycle lifecycle : own) {
                // Consumers that stand by would take a second to notice, and awaitDelivery does not wait for those.
                if (freed && KNOWN.getOrDefault(lifecycle, 0) == 1) {
                    lifecycle.stopConsumers();
                }
                lifecycle.startConsumers();
            }
        }
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.removeAttribute(IN_USE) instanceof List<?> own) {
            synchronized (KNOWN) {
                own.forEach(lifecycle -> KNOWN.merge((ObserverLifecycle) lifecycle, -1, Integer::sum));
            }
        }
    }

    private static List<ObserverLifecycle> lifecycles(TestContext test) {
        List<ObserverLifecycle> found = new ArrayList<>();
        for (ApplicationContext context = test.hasApplicationContext() ? test.getApplicationContext() : null;
                context != null;
                context = context.getParent()) {
            found.addAll(context.getBeansOfType(ObserverLifecycle.class, false, false)
                    .values());
        }
        return found;
    }
}
