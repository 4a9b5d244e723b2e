package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A foreign key by which a write to the parent changes its child.
 *
 * @param onDelete the rule as the catalog spells it, such as {@code SET NULL}
 */
public record Cascade(String name, TableName parent, List<String> parentColumns, String onDelete, String onUpdate) {

    public boolean deletesChildren() {
        return onDelete.equals("CASCADE");
    }

    public boolean actsOnDelete() {
        return acts(onDelete);
    }

    public boolean actsOnUpdate() {
        return acts(onUpdate);
    }

    private static boolean acts(String rule) {
        return !rule.equals("RESTRICT") && !rule.equals("NO ACTION");
    }

    public Cascade to(TableName renamed, UnaryOperator<String> newName) {
        return new Cascade(name, renamed, parentColumns.stream().map(newName).toList(), onDelete, onUpdate);
    }
}
