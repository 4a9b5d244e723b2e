package dev.observer.internal.listener;

import static java.util.Objects.requireNonNull;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.include.ChangedRoots;
import dev.observer.internal.include.KeyFile;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Turns one DataSource's events into the calls of a method that takes a {@code Set} of keys. */
final class KeyListener extends MethodListener {

    private static final Log LOG = LogFactory.getLog(KeyListener.class);

    private final KeyParameter parameter;
    private final String root;
    private final boolean hasIncludes;
    private final int maxBatchSize;
    private final Map<List<String>, Boolean> isRoot = new HashMap<>();

    /** The keys that changes have named by themselves. */
    private final Set<Object> named = new LinkedHashSet<>();

    private final Set<Object> batch = new LinkedHashSet<>();
    private KeyParameter.@Nullable Source source;
    private @Nullable ChangedRoots joined;

    /** It stays set if a look-up fails, so that a live listener makes up for that with the next event. */
    private boolean everyRoot;

    private boolean due;
    private @Nullable RuntimeException failure;
    private Runnable beforeCall = () -> {};

    KeyListener(ChangeListenerMethod method, KeyParameter parameter, int maxBatchSize) {
        super(method);
        this.parameter = parameter;
        this.root = parameter.includes().root().toString();
        this.hasIncludes = !parameter.includes().entries().isEmpty();
        this.maxBatchSize = maxBatchSize;
    }

    @Override
    public void beforeEachCall(Runnable check) {
        beforeCall = check;
    }

    @Override
    public void on(DatabaseEvent event) {
        KeyParameter.Source from = parameter.source(event.dataSource());
        source = from;
        due = true;
        if (event instanceof RowChange change) {
            if (method.passesCondition(change)) {
                add(change, from);
            }
        } else if (event instanceof SnapshotSignal signal) {
            // Another method has asked for an included table's rows, and its changes were held back meanwhile.
            everyRoot |= signal.kind() == SnapshotSignal.Kind.FINISHED
                    && hasIncludes
                    && from.joins().areAffectedBy(signal);
        } else if (event instanceof SchemaChange || event instanceof ChangesMissed) {
            from.forgetJoins();
            boolean rowsDiffer = !(event instanceof SchemaChange change)
                    || change.requiresReread()
                    || change.previousTable() != null;
            everyRoot |= rowsDiffer && !(event.affects(root) && (method.snapshot() || removesTable(event)));
        }
    }

    private boolean removesTable(DatabaseEvent event) {
        return event instanceof SchemaChange change
                && (change.kind() == SchemaChange.Kind.DROPPED
                        || parameter.includes().root().table().text().equalsIgnoreCase(change.previousTable()));
    }

    private void add(RowChange change, KeyParameter.Source from) {
        if (isRoot.computeIfAbsent(
                List.of(change.schema(), change.table()), table -> !hasIncludes || change.affects(root))) {
            addOwnKeys(change);
        }
        if (hasIncludes && change.operation() != Operation.SNAPSHOT && !everyRoot) {
            try {
                joined = joined != null ? joined : new ChangedRoots(from.joins());
            } catch (RuntimeException unknown) {
                if (method.isDurable()) {
                    throw unknown;
                }
                everyRoot = true;
                return;
            }
            joined.add(change, parameter.takesRows() || from.joins().key().size() > 1 ? null : this::name);
            if (joined.isFull()) {
                flush();
            }
        }
    }

    private void addOwnKeys(RowChange change) {
        Row before = change.before();
        Set<String> columns = change.key().asMap().keySet();
        if (change.operation() == Operation.TRUNCATE) {
            if (!method.isDurable() && !method.snapshot()) {
                LOG.warn(method.origin() + " is not given the keys that " + root
                        + " had, because it was truncated. A method for RowChange is told of that.");
            }
        } else if (columns.isEmpty()) {
            everyRoot = true;
        } else {
            if (before != null && change.after() != null) {
                name(Row.of(RowValues.of(before.asMap()).only(List.copyOf(columns))));
            }
            name(change.key());
        }
    }

    private void name(Row key) {
        Object value = parameter.convert(key);
        if (value != null) {
            named.add(value);
        }
    }

    @Override
    public void flush() {
        if (!due) {
            return;
        }
        due = false;
        KeyParameter.Source from = requireNonNull(source);
        Set<Object> known = new LinkedHashSet<>(named);
        named.clear();
        batch.clear();
        failure = null;
        try (KeyFile found = lookUp(from, known)) {
            known.forEach(this::send);
            if (found != null) {
                found.forEach(key -> {
                    Object value = parameter.convert(key);
                    if (value != null && !known.contains(value)) {
                        send(value);
                    }
                });
            }
        }
        call();
        if (failure != null) {
            throw failure;
        }
    }

    private @Nullable KeyFile lookUp(KeyParameter.Source from, Set<Object> known) {
        ChangedRoots gathered = joined;
        joined = null;
        try {
            ChangedRoots roots = everyRoot ? new ChangedRoots(from.joins()) : gathered;
            if (roots != null && everyRoot) {
                roots.addAll();
            }
            KeyFile found = roots == null || roots.isEmpty() ? null : from.query(roots::read);
            everyRoot = false;
            return found;
        } catch (RuntimeException unavailable) {
            everyRoot = true;
            if (!method.isDurable()) {
                known.forEach(this::send);
                call();
            }
            throw unavailable;
        }
    }

    private void send(Object key) {
        batch.add(key);
        if (batch.size() >= maxBatchSize) {
            call();
        }
    }

    /** A live method is not called again, so one call's failure must not cost it the other keys. */
    private void call() {
        KeyParameter.Source from = requireNonNull(source);
        try {
            if (!batch.isEmpty()
                    && (method.isDurable() || from.engine().liveCalls().admitCall())) {
                from.inUse().call(batch, keys -> {
                    beforeCall.run();
                    method.invoke(keys);
                });
            }
        } catch (RuntimeException thrown) {
            if (method.isDurable()) {
                throw thrown;
            }
            failure = failure != null ? failure : thrown;
        } finally {
            batch.clear();
        }
    }
}
