package dev.observer.internal.listener;

import static java.util.stream.Collectors.groupingBy;

import dev.observer.internal.engine.Engine;
import dev.observer.internal.engine.LiveSnapshot;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Groups the live methods that ask for a snapshot. Having no durable name to share, those of one bean share it. */
public final class SnapshotListeners {

    private SnapshotListeners() {}

    /** One for each bean among a DataSource's methods. None has been started. */
    public static List<LiveSnapshot> among(List<ChangeListenerMethod> methods, Engine engine, int maxBatchSize) {
        return methods.stream()
                .filter(ChangeListenerMethod::followsLiveSnapshot)
                .collect(groupingBy(ChangeListenerMethod::beanName, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(bean -> new LiveSnapshot(
                        engine,
                        "bean \"" + bean.getKey() + "\"",
                        members(bean.getValue(), maxBatchSize),
                        bean.getValue().stream().noneMatch(ChangeListenerMethod::mayClearEverything),
                        maxBatchSize))
                .toList();
    }

    /** A method with no tables has those that the others name. */
    private static List<LiveSnapshot.Member> members(List<ChangeListenerMethod> methods, int maxBatchSize) {
        if (methods.stream().noneMatch(ChangeListenerMethod::snapshot)) {
            throw new ConfigurationException(
                    methods.get(0).origin()
                            + " takes a SnapshotSignal, but no live method of its bean has snapshot = true.",
                    "Set that on the method that takes the rows. If that method is durable, give this one the same name.");
        }
        List<TablePattern> named = methods.stream()
                .flatMap(method -> method.copiedTables().included().stream())
                .toList();
        return methods.stream()
                .map(method -> new LiveSnapshot.Member(
                        method.tables().included().isEmpty()
                                ? new TableFilter(named, method.tables().excluded())
                                : method.tables(),
                        method.root(),
                        method.newListener(maxBatchSize)))
                .toList();
    }
}
