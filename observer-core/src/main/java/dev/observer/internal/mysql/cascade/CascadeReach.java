package dev.observer.internal.mysql.cascade;

import dev.observer.Operation;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The cascading keys by which a write can reach an observed table. */
public final class CascadeReach {

    private final Map<TableName, List<Link>> links = new HashMap<>();
    private final Set<TableName> children = new HashSet<>();
    private final Map<Step, Set<Effect>> onward = new HashMap<>();

    /** A foreign key, with its table. */
    public record Link(TableName child, Cascade key) {

        boolean acts(boolean parentDeleted) {
            return parentDeleted ? key.actsOnDelete() : key.actsOnUpdate();
        }

        /** A key whose rules are not known may also answer a delete with an update. */
        boolean maySetNull(boolean parentDeleted) {
            return parentDeleted && key.onDelete().equals(Cascade.UNKNOWN);
        }

        Effect effect(boolean parentDeleted) {
            return new Effect(child, parentDeleted && key.deletesChildren() ? Operation.DELETE : Operation.UPDATE);
        }
    }

    /** What may happen to the rows of a table. */
    public record Effect(TableName table, Operation operation) {}

    private record Step(Link link, boolean parentDeleted) {}

    public CascadeReach(Map<TableName, TableDefinition> shapes, Predicate<TableName> observed) {
        shapes.forEach((table, shape) -> {
            if (!shape.cascades().isEmpty() && observed.test(table)) {
                add(table, shapes);
            }
        });
        // A row that one key deletes is not updated by another first.
        links.values()
                .forEach(all ->
                        all.sort(Comparator.comparing((Link link) -> !link.key().deletesChildren())
                                .thenComparing(Link::toString)));
    }

    private void add(TableName table, Map<TableName, TableDefinition> shapes) {
        Set<Cascade> keys = shapes.getOrDefault(table, TableDefinition.EMPTY).cascades();
        if (!keys.isEmpty() && children.add(table)) {
            for (Cascade key : keys) {
                links.computeIfAbsent(key.parent(), parent -> new ArrayList<>()).add(new Link(table, key));
                add(key.parent(), shapes);
            }
        }
    }

    /** The observed tables that have such keys, and the tables between them and their furthest parents. */
    Set<TableName> children() {
        return children;
    }

    public List<Link> from(TableName parent) {
        return links.getOrDefault(parent, List.of());
    }

    /** On the key's own table and on those below it, observed or not. */
    public Set<Effect> effects(Link link, boolean parentDeleted) {
        Set<Effect> all = new LinkedHashSet<>();
        if (link.acts(parentDeleted)) {
            all.add(link.effect(parentDeleted));
            all.addAll(onward(link, parentDeleted));
        }
        if (link.maySetNull(parentDeleted)) {
            all.addAll(effects(link, false));
        }
        return all;
    }

    /** Those that take further keys. */
    Set<Effect> onward(Link link, boolean parentDeleted) {
        return onward.computeIfAbsent(new Step(link, parentDeleted), step -> {
            Set<Step> reached = new LinkedHashSet<>();
            follow(step, reached);
            return reached.stream()
                    .map(next -> next.link().effect(next.parentDeleted()))
                    .collect(Collectors.toSet());
        });
    }

    private void follow(Step step, Set<Step> reached) {
        boolean deleted = step.link().effect(step.parentDeleted()).operation() == Operation.DELETE;
        List<String> changed = step.link().key().columns();
        for (Link link : from(step.link().child())) {
            boolean touched = deleted
                    || changed.isEmpty()
                    || link.key().parentColumns().stream()
                            .anyMatch(column -> TableDefinition.indexOf(changed, column) >= 0);
            Step next = new Step(link, deleted);
            if (touched && link.acts(deleted) && reached.add(next)) {
                follow(next, reached);
            }
            if (link.maySetNull(deleted) && reached.add(new Step(link, false))) {
                follow(new Step(link, false), reached);
            }
        }
    }

    /** The tables that a delete or an update in this one may change, observed or not. */
    public List<TableName> below(TableName table, boolean deleted) {
        return from(table).stream()
                .flatMap(link -> effects(link, deleted).stream())
                .map(Effect::table)
                .distinct()
                .toList();
    }
}
