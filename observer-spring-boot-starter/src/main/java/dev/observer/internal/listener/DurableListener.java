package dev.observer.internal.listener;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Settings;
import dev.observer.internal.delivery.Dispatcher;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.durable.Sink;
import dev.observer.internal.durable.listener.CoalescingSink;
import dev.observer.internal.durable.listener.ListenerMethods;
import dev.observer.internal.durable.listener.ListenerSink;
import dev.observer.internal.durable.listener.Parallelism;
import dev.observer.internal.durable.listener.RootTables;
import dev.observer.internal.durable.listener.Transactions;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code @ChangeListener} methods that share a durable name, and with it their tables, cursor and transaction. */
public final class DurableListener {
    private final List<ChangeListenerMethod> methods;
    private final ConsumerSpec spec;

    private DurableListener(String name, List<ChangeListenerMethod> methods, Selection configured) {
        this.methods = methods;
        List<TableFilter> named = methods.stream()
                .map(ChangeListenerMethod::tables)
                .filter(filter -> !filter.included().isEmpty())
                .toList();
        if (named.isEmpty() && configured.isEmpty()) {
            throw new ConfigurationException(
                    "Durable listener \"" + name + "\" has no tables, and observer.tables is empty.",
                    "Name them in its tables attribute.");
        }
        this.spec = ConsumerSpec.ofUser(
                ConsumerSpec.Kind.LISTENER,
                name,
                named.isEmpty() ? configured.wanted() : named,
                methods.stream().anyMatch(ChangeListenerMethod::snapshot),
                null);
    }

    /** Groups the durable ones among one DataSource's methods. A name with no tables of its own has the configured ones. */
    public static List<DurableListener> among(List<ChangeListenerMethod> methods, Selection configured) {
        return methods.stream()
                .filter(ChangeListenerMethod::isDurable)
                .collect(groupingBy(ChangeListenerMethod::durableName, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> new DurableListener(group.getKey(), group.getValue(), configured))
                .toList();
    }

    public ConsumerSpec spec() {
        return spec;
    }

    /** {@code transactions} is asked only for a transactional listener, and is told who asks. */
    public Function<Events, Sink> sink(Settings settings, Function<String, Transactions> transactions) {
        methods.forEach(ChangeListenerMethod::requireInvocable);
        Function<Events, Parallelism> parallelism = MethodOrdering.of(spec.name(), methods);
        Transactions transaction = methods.stream().anyMatch(ChangeListenerMethod::transactional)
                ? transactions.apply("Durable listener \"" + spec.name() + "\"")
                : null;
        ListenerMethods.Unit smallest = methods.stream().anyMatch(method -> method.takes(ChangeSet.class))
                ? ListenerMethods.Unit.PART
                : ListenerMethods.Unit.EVENT;
        ListenerMethods.Unit largest = has(Signature.LIST) || has(Signature.KEYS)
                ? ListenerMethods.Unit.BATCH
                : has(Signature.NOTHING) ? ListenerMethods.Unit.PART : smallest;
        Function<Events, ListenerMethods> called = events -> new ListenerMethods(
                () -> {
                    Dispatcher dispatcher = new Dispatcher(events);
                    methods.forEach(method -> dispatcher.add(
                            method.tables(),
                            method.newListener(settings.delivery().maxBatchSize())));
                    return dispatcher;
                },
                largest,
                smallest,
                told(),
                methods.stream().noneMatch(ChangeListenerMethod::mayClearEverything),
                roots(),
                (table, operation) -> hears(table, operation, events.naming()),
                transaction);
        return methods.stream().anyMatch(ChangeListenerMethod::coalesces)
                ? events -> new CoalescingSink(spec, called.apply(events), parallelism.apply(events), settings)
                : events -> new ListenerSink(spec, called.apply(events), parallelism.apply(events), settings);
    }

    /** The methods for a table's rows decide, if it has any. */
    private boolean hears(TableName table, Operation operation, Naming naming) {
        List<ChangeListenerMethod> receiving = methods.stream()
                .filter(method -> method.tables().receives(table, naming))
                .toList();
        List<ChangeListenerMethod> ofRows =
                receiving.stream().filter(ChangeListenerMethod::isCalledForRows).toList();
        return (ofRows.isEmpty() ? receiving : ofRows).stream().anyMatch(method -> method.hears(operation));
    }

    private RootTables roots() {
        // A method for rows that names no tables has all those of the others, the included ones too.
        boolean copiesAll = !has(Signature.KEYS)
                || methods.stream()
                        .anyMatch(method -> method.tables().included().isEmpty() && takesRows(method));
        return new RootTables(
                copiesAll ? List.of() : copied().toList(),
                methods.stream()
                        .filter(method ->
                                method.signature() == Signature.KEYS && !isCovered(method, DurableListener::takesRows))
                        .map(ChangeListenerMethod::copiedTables)
                        .toList());
    }

    private static boolean takesRows(ChangeListenerMethod method) {
        return method.signature() == Signature.LIST || method.takes(RowChange.class) || method.takes(ChangeSet.class);
    }

    private Stream<TableFilter> copied() {
        return methods.stream()
                .map(ChangeListenerMethod::copiedTables)
                .filter(filter -> !filter.included().isEmpty());
    }

    private boolean has(Signature signature) {
        return methods.stream().anyMatch(method -> method.signature() == signature);
    }

    private ListenerMethods.Told told() {
        if (methods.stream().allMatch(method -> receives(DatabaseEvent.class, method))) {
            return ListenerMethods.Told.EVERYTHING;
        }
        return methods.stream().allMatch(method -> receives(ChangesMissed.class, method))
                ? ListenerMethods.Told.GAPS
                : ListenerMethods.Told.NOTHING;
    }

    /** Whether some method is told of such events in all of this one's tables. */
    private boolean receives(Class<?> event, ChangeListenerMethod method) {
        return isCovered(method, other -> other.signature() == Signature.NOTHING || other.takes(event));
    }

    private boolean isCovered(ChangeListenerMethod method, Predicate<ChangeListenerMethod> by) {
        return methods.stream()
                .filter(by)
                .map(ChangeListenerMethod::tables)
                .anyMatch(published -> texts(method.tables().excluded()).containsAll(texts(published.excluded()))
                        && (published.included().isEmpty()
                                || texts(published.included()).containsAll(texts(included(method)))));
    }

    private List<TablePattern> included(ChangeListenerMethod method) {
        return method.tables().included().isEmpty()
                ? (has(Signature.KEYS) ? copied() : spec.tables().stream())
                        .flatMap(filter -> filter.included().stream())
                        .toList()
                : method.copiedTables().included();
    }

    private static Set<String> texts(List<TablePattern> patterns) {
        return patterns.stream().map(TablePattern::toString).collect(toSet());
    }
}
