package dev.observer.internal.listener;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Concurrency;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Ordering;
import dev.observer.internal.durable.listener.Parallelism;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** The {@code concurrency} and {@code orderBy} of one {@code @ChangeListener} method. */
final class MethodOrdering {

    private static final Log LOG = LogFactory.getLog(MethodOrdering.class);

    private final String origin;
    private final int calls;
    private final @Nullable SpelCondition orderBy;
    private final Environment environment;
    private final AtomicBoolean warned = new AtomicBoolean();

    MethodOrdering(
            BeanMethod target, boolean durable, Function<DatabaseEvent, Object> argument, Environment environment) {
        ChangeListener annotation = target.annotation(ChangeListener.class);
        this.origin = "@ChangeListener method " + ChangeListenerMethod.describe(target.method());
        this.calls =
                ConcurrencyAttribute.parse(annotation.concurrency(), "@ChangeListener", target, durable, environment);
        this.orderBy = annotation.orderBy().isBlank()
                ? null
                : new SpelCondition("orderBy", annotation.orderBy(), target.method(), target.beans(), argument);
        this.environment = environment;
    }

    /** For the methods of one durable name. Those that take no rows are never called beside another, and need not agree. */
    static Function<Events, Parallelism> of(String name, List<ChangeListenerMethod> methods) {
        List<ChangeListenerMethod> ofRows = methods.stream()
                .filter(method -> method.signature() != Signature.EVENT
                        || method.takes(RowChange.class)
                        || method.ordering().calls > 1)
                .toList();
        String consumer = "durable listener \"" + name + "\"";
        Concurrency concurrency = ConcurrencyAttribute.agreed(
                ofRows.stream().map(method -> method.ordering().calls).toList(),
                consumer,
                methods.get(0).ordering().environment);
        for (ChangeListenerMethod method : concurrency.calls() > 1 ? methods : List.<ChangeListenerMethod>of()) {
            if (method.transactional()) {
                throw new ConfigurationException(
                        method.origin() + " is transactional, but " + consumer
                                + " has a concurrency, and calls that overlap cannot each save the cursor.",
                        "Remove one of the two. Without transactional, the method must bear being called again.");
            }
            if (method.takes(ChangeSet.class)) {
                throw new ConfigurationException(
                        method.origin() + " can take a ChangeSet, but " + consumer
                                + " has a concurrency, which takes transactions apart.",
                        "Take a RowChange, a Change or a list of either, or remove the concurrency.");
            }
        }
        return events -> new Parallelism(
                concurrency,
                change -> ofRows.stream()
                        .filter(method -> method.tables()
                                .receives(new TableName(change.schema(), change.table()), events.naming()))
                        .map(method -> method.ordering().keyOf(change, method::narrow))
                        .collect(Collectors.toSet()),
                events);
    }

    private Object keyOf(RowChange change, Function<DatabaseEvent, @Nullable DatabaseEvent> narrow) {
        try {
            DatabaseEvent own = orderBy == null ? null : narrow.apply(change);
            return orderBy == null || own == null
                    ? Ordering.byRow(change)
                    : Ordering.key(orderBy.evaluate(own, Object.class));
        } catch (RuntimeException failure) {
            // The exception's message may hold row data.
            if (!warned.getAndSet(true)) {
                LOG.warn(
                        "The orderBy of " + origin + " failed with "
                                + failure.getClass().getName() + " on a " + change.operation() + " of "
                                + change.tables()
                                + ". Such changes wait for all others. Note that after() is null for a delete, and before() for an insert.");
            }
            return Ordering.ALL;
        }
    }
}
