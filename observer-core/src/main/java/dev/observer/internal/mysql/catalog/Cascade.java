package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A foreign key by which a write to the parent changes its child.
 *
 * @param onDelete the rule as the catalog spells it, such as {@code SET NULL}
 */
public record Cascade(String name, TableName parent, List<String> parentColumns, String onDelete, String onUpdate) {

    /** The cascading keys among the items of a CREATE TABLE or the clauses of an ALTER TABLE. A name that the server chose is empty. */
    static List<Cascade> declaredIn(List<Tokens> items, String childSchema) {
        List<Cascade> keys = new ArrayList<>();
        for (Tokens item : items) {
            item.accept("add");
            String name = item.accept("constraint") && !item.startsWith("foreign key") ? item.name() : "";
            if (item.accept("foreign key") && item.skipPast("references")) {
                TableName parent = item.table(childSchema);
                List<String> columns = item.startsWith("(")
                        ? item.items().stream().map(Tokens::name).toList()
                        : List.of();
                keys.add(new Cascade(name, parent, columns, rule(item, "on delete"), rule(item, "on update")));
            }
        }
        keys.removeIf(key -> !key.actsOnDelete() && !key.actsOnUpdate());
        return keys;
    }

    private static String rule(Tokens key, String event) {
        return key.mentions(event + " cascade")
                ? "CASCADE"
                : key.mentions(event + " set null") ? "SET NULL" : "RESTRICT";
    }

    /** Whether a write to the same parent has the same effects through both. */
    public boolean actsLike(Cascade other) {
        return parent.equals(other.parent)
                && deletesChildren() == other.deletesChildren()
                && actsOnDelete() == other.actsOnDelete()
                && actsOnUpdate() == other.actsOnUpdate();
    }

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
