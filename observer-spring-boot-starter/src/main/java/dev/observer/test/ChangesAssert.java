package dev.observer.test;

import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ListAssert;
import org.jspecify.annotations.Nullable;

/** Assertions on recorded changes. A row matches when it has the given values, each converted as {@link Row#get(String, Class)} does. */
public final class ChangesAssert extends AbstractAssert<ChangesAssert, List<DatabaseEvent>> {
    ChangesAssert(List<DatabaseEvent> events) {
        super(events, ChangesAssert.class);
    }

    public ChangesAssert hasInserted(String table, Map<String, ? extends @Nullable Object> values) {
        return has(Operation.INSERT, table, values);
    }

    /** The values are those after the update. */
    public ChangesAssert hasUpdated(String table, Map<String, ? extends @Nullable Object> values) {
        return has(Operation.UPDATE, table, values);
    }

    public ChangesAssert hasDeleted(String table, Map<String, ? extends @Nullable Object> values) {
        return has(Operation.DELETE, table, values);
    }

    /** No row has changed, and none may have been missed. */
    public ChangesAssert hasNoChanges() {
        if (actual.stream().anyMatch(event -> event instanceof RowChange || event instanceof ChangesMissed)) {
            throw failure("Expected no change, but %s", heard());
        }
        return this;
    }

    /** The row changes in their order, for AssertJ's own assertions. */
    public ListAssert<RowChange> rows() {
        return Assertions.assertThat(changes().toList());
    }

    private ChangesAssert has(Operation operation, String table, Map<String, ? extends @Nullable Object> values) {
        if (changes()
                .noneMatch(change ->
                        change.operation() == operation && change.affects(table) && matches(rowOf(change), values))) {
            throw failure("Expected %s on %s with %s, but %s", operation, table, values, heard());
        }
        return this;
    }

    private static boolean matches(Row row, Map<String, ? extends @Nullable Object> values) {
        return values.entrySet().stream().allMatch(wanted -> {
            Object value = wanted.getValue();
            if (value == null) {
                return row.get(wanted.getKey()) == null;
            }
            Class<?> type = value instanceof List ? List.class : value.getClass();
            return Objects.deepEquals(value, row.get(wanted.getKey(), type));
        });
    }

    private static Row rowOf(RowChange change) {
        return Objects.requireNonNullElse(change.after() != null ? change.after() : change.before(), change.key());
    }

    private Stream<RowChange> changes() {
        return actual.stream().filter(RowChange.class::isInstance).map(RowChange.class::cast);
    }

    private String heard() {
        List<String> lines = actual.stream()
                .filter(event -> !(event instanceof ChangeSet))
                .map(event -> event instanceof RowChange change
                        ? change.operation() + " " + change.table() + " " + rowOf(change)
                        : event.toString())
                .toList();
        return lines.isEmpty() ? "nothing was committed." : "these were committed:\n  " + String.join("\n  ", lines);
    }
}
