package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.log.Claims;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The observed tables that a write to one table can change by way of foreign keys, unseen by the binary log. */
final class CascadeReach {

    private final Map<TableName, List<Child>> children = new HashMap<>();
    private final Claims claims;

    private record Child(TableName table, Cascade key) {}

    private record Step(TableName table, boolean deletes) {}

    /** What one foreign key of a parent leads to. Either list may be empty. */
    record Reach(Cascade key, List<TableName> onDelete, List<TableName> onUpdate) {}

    CascadeReach(Map<TableName, TableDefinition> shapes, Claims claims) {
        this.claims = claims;
        shapes.forEach((table, shape) -> shape.cascades()
                .forEach(key -> children.computeIfAbsent(key.parent(), parent -> new ArrayList<>())
                        .add(new Child(table, key))));
    }

    List<Reach> from(TableName parent) {
        return children.getOrDefault(parent, List.of()).stream()
                .map(child -> new Reach(child.key(), observed(child, true), observed(child, false)))
                .filter(reach ->
                        !reach.onDelete().isEmpty() || !reach.onUpdate().isEmpty())
                .toList();
    }

    private List<TableName> observed(Child child, boolean parentDeleted) {
        Set<Step> reached = new HashSet<>();
        follow(child, parentDeleted, reached);
        return reached.stream()
                .map(Step::table)
                .distinct()
                .filter(claims::observes)
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
    }

    private void follow(Child child, boolean parentDeleted, Set<Step> reached) {
        Step step = new Step(child.table(), parentDeleted && child.key().deletesChildren());
        if ((parentDeleted ? child.key().actsOnDelete() : child.key().actsOnUpdate()) && reached.add(step)) {
            children.getOrDefault(child.table(), List.of()).forEach(next -> follow(next, step.deletes(), reached));
        }
    }
}
