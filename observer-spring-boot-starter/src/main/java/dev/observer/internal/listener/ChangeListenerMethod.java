package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.binding.Conversion;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.engine.Engine;
import dev.observer.internal.hibernate.Entities;
import dev.observer.internal.include.Includes;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** One {@code @ChangeListener} method, checked. */
public final class ChangeListenerMethod {

    private final BeanMethod target;
    private final Method method;
    private final Signature signature;
    private final @Nullable TypedParameter typed;
    private final @Nullable KeyParameter keys;
    private final boolean tableByType;
    private volatile TableFilter tables;
    private final Set<Operation> operations;
    private final List<String> columns;
    private final Predicate<DatabaseEvent> condition;
    private final String dataSource;
    private final String durable;
    private final boolean transactional;
    private final boolean coalesce;
    private final boolean snapshot;
    private final boolean perTable;
    private final MethodOrdering ordering;

    ChangeListenerMethod(BeanMethod target, Environment environment, Conversion conversion, Entities entities) {
        ChangeListener annotation = target.annotation(ChangeListener.class);
        this.target = target;
        this.method = target.method();
        this.signature = Signature.of(method);
        this.typed = TypedParameter.of(target, conversion, entities);
        List<TablePattern> named = TablePattern.parseAll(origin(), resolve(annotation.tables(), environment));
        this.tableByType = named.isEmpty();
        List<String> include = resolve(annotation.include(), environment);
        if (signature != Signature.KEYS && !include.isEmpty()) {
            throw new ConfigurationException(
                    origin() + " has include, but takes no Set of keys.",
                    "Give it a parameter such as Set<Long>, or name those tables in tables to hear their rows.");
        }
        this.keys =
                signature == Signature.KEYS ? new KeyParameter(target, Includes.parse(origin(), named, include)) : null;
        this.tables = new TableFilter(
                keys != null
                        ? keys.includes().tables()
                        : named.isEmpty() && typed != null ? List.of(typed.likelyTable(origin())) : named,
                TablePattern.parseAll(origin(), resolve(annotation.excludeTables(), environment)));
        this.operations = Set.copyOf(Arrays.asList(annotation.operations()));
        this.columns = resolve(annotation.columns(), environment);
        this.condition = annotation.condition().isBlank()
                ? event -> true
                : new SpelCondition("condition", annotation.condition(), method, target.beans(), this::argument);
        this.dataSource = environment.resolveRequiredPlaceholders(annotation.dataSource());
        this.durable = environment.resolveRequiredPlaceholders(annotation.durable());
        this.transactional = annotation.transactional();
        this.coalesce = annotation.coalesce();
        this.snapshot = annotation.snapshot();
        this.perTable = annotation.perTable();
        this.ordering = new MethodOrdering(target, !durable.isEmpty(), this::argument, environment);
        if (durable.isEmpty() && transactional) {
            throw new ConfigurationException(
                    origin() + " asks for a transaction, which only a durable listener can have.",
                    "Give it a name, as in durable = \"search-index\".");
        }
        if (perTable && !takes(SnapshotSignal.class)) {
            throw new ConfigurationException(
                    origin() + " has perTable = true, but takes no SnapshotSignal.", "Set it on the method that does.");
        }
    }

    static String describe(Method method) {
        return ClassUtils.getShortName(method.getDeclaringClass()) + "." + method.getName();
    }

    private static List<String> resolve(String[] texts, Environment environment) {
        return NamePattern.splitLists(Arrays.stream(texts)
                .map(environment::resolveRequiredPlaceholders)
                .toList());
    }

    public TableFilter tables() {
        return tables;
    }

    /** The table whose keys it takes, if it takes any. */
    @Nullable
    TablePattern root() {
        return keys == null ? null : keys.includes().root();
    }

    /** Its tables, without those that it only includes. */
    TableFilter copiedTables() {
        return keys == null ? tables : new TableFilter(List.of(keys.includes().root()), tables.excluded());
    }

    /** Finds the mapping of its type, and with it the table. It must come before {@link #newListener}, once the beans exist. */
    public void resolveType(List<Engine> engines, Selection selection) {
        if (keys != null) {
            engines.forEach(engine -> keys.attach(engine, selection));
        }
        if (typed == null) {
            return;
        }
        List<Engine> own =
                engines.stream().filter(engine -> receives(engine.name())).toList();
        List<TablePattern> mapped = own.stream()
                .flatMap(engine -> Stream.ofNullable(mappedTable(engine.name())))
                .distinct()
                .toList();
        // A durable listener's tables are stored before Hibernate exists, so ListenerTables refuses a wrong one.
        if (!isDurable() && !mapped.isEmpty() && !mapped.equals(tables.included())) {
            TableFilter likely = tables;
            tables = new TableFilter(mapped, likely.excluded());
            own.forEach(engine -> engine.registrations().replace(likely, tables));
        }
        own.forEach(engine -> typed.attach(engine, tables, selection));
    }

    /** The table that Hibernate gives its type. Null if there is none, or the method names its tables. */
    @Nullable
    TablePattern mappedTable(String dataSourceName) {
        return typed != null && tableByType ? typed.mappedTable(origin(), dataSourceName) : null;
    }

    void checkType(String dataSourceName, Inventory database) {
        if (typed != null) {
            typed.rows(dataSourceName).check(database);
        }
        if (keys != null) {
            keys.source(dataSourceName).check(database);
        }
    }

    public boolean isDurable() {
        return !durable.isEmpty();
    }

    String durableName() {
        return durable;
    }

    boolean coalesces() {
        return coalesce;
    }

    boolean transactional() {
        return transactional;
    }

    boolean snapshot() {
        return snapshot;
    }

    /** Whether a snapshot's signal may make it drop what it holds of tables that the signal does not name. */
    boolean mayClearEverything() {
        return takes(SnapshotSignal.class) && !perTable;
    }

    /** Whether it is live, and hears the rows or the signals of its bean's snapshots. */
    public boolean followsLiveSnapshot() {
        return !isDurable() && (snapshot || (takes(SnapshotSignal.class) && !takes(RowChange.class)));
    }

    String beanName() {
        return target.beanName();
    }

    MethodOrdering ordering() {
        return ordering;
    }

    Signature signature() {
        return signature;
    }

    boolean takes(Class<?> event) {
        return signature == Signature.EVENT && eventType().isAssignableFrom(event);
    }

    private Class<?> eventType() {
        return typed != null ? RowChange.class : method.getParameterTypes()[0];
    }

    /** The event as it concerns the method's type. Null for a row of another class. */
    @Nullable
    DatabaseEvent narrow(DatabaseEvent event) {
        return typed != null && event instanceof RowChange change ? typed.narrow(change) : event;
    }

    /** The event as the method takes it. */
    Object argument(DatabaseEvent event) {
        return typed != null && event instanceof RowChange change ? typed.bind(change) : event;
    }

    public boolean receives(String dataSourceName) {
        return dataSource.isEmpty() || dataSource.equals(dataSourceName);
    }

    public void requireDataSourceAmong(List<String> observed) {
        if (observed.stream().noneMatch(this::receives)) {
            throw new ConfigurationException(
                    origin() + " names the DataSource \"" + dataSource + "\", but only " + observed + " are observed.",
                    "Correct the name, or add it to observer.data-sources.");
        }
    }

    List<String> columns() {
        return columns;
    }

    /** Fails now rather than at the first event. */
    public void requireInvocable() {
        target.requireInvocable(isDurable());
    }

    /** A listener for one thread. */
    public Listener newListener(int maxBatchSize) {
        return switch (signature) {
            case EVENT -> new MethodListener.OfEvents(this, eventType());
            case LIST -> new MethodListener.OfLists(this, maxBatchSize);
            case KEYS -> new KeyListener(this, requireNonNull(keys), maxBatchSize);
            case NOTHING -> new MethodListener.OfNothing(this);
        };
    }

    /** A durable method may stand in for the others of its name, so {@link DurableListener} decides for them all. */
    boolean isToldOfMissed(Operation operation) {
        return isDurable() || ((isCalledForRows() || takes(ChangesMissed.class)) && hears(operation));
    }

    boolean isCalledForRows() {
        return signature != Signature.EVENT || takes(RowChange.class) || takes(ChangeSet.class);
    }

    boolean hears(Operation operation) {
        return operations.isEmpty() || operations.contains(operation);
    }

    boolean passesFilters(RowChange change) {
        return narrow(change) instanceof RowChange own && passesOperationsAndColumns(own);
    }

    private boolean passesOperationsAndColumns(RowChange change) {
        if (!hears(change.operation()) && !(snapshot && change.operation() == Operation.SNAPSHOT)) {
            return false;
        }
        // Of a keys-only table it is not known which columns changed.
        return columns.isEmpty()
                || change.operation() != Operation.UPDATE
                || change.after() == null
                || change.changedColumns().stream()
                        .anyMatch(changed -> columns.stream().anyMatch(changed::equalsIgnoreCase))
                || (keys != null && keys.isJoinChangedBy(change));
    }

    boolean passesCondition(DatabaseEvent event) {
        return condition.test(event);
    }

    void invoke(Object... arguments) {
        target.invoke(isDurable(), arguments);
    }

    public String origin() {
        return "@ChangeListener method " + this;
    }

    @Override
    public String toString() {
        return describe(method);
    }
}
