package dev.observer.internal.mysql.catalog;

import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A foreign key by which a write to the parent changes its child.
 *
 * @param columns the child's; empty if they are not known
 * @param onDelete the rule as the catalog spells it, such as {@code SET NULL}
 */
public record Cascade(
        String name,
        List<String> columns,
        TableName parent,
        List<String> parentColumns,
        String onDelete,
        String onUpdate) {

    /** The rule of a key that the login may not see. */
    public static final String UNKNOWN = "UNKNOWN";

    /** Stands for the name of a key that is written as a part of its column, which older MySQL ignores. */
    public static final String IN_COLUMN = "(in a column)";

    /** The cascading keys among the items of a CREATE TABLE or the clauses of an ALTER TABLE. A name that the server chose is empty. */
    static List<Cascade> declaredIn(List<Tokens> items, String childSchema) {
        List<Cascade> keys = new ArrayList<>();
        for (Tokens item : items) {
            if (item.accept("change")) {
                item.accept("column");
                item.name();
            } else if (item.accept("add", "modify")) {
                item.accept("column");
            }
            item.accept("if not exists");
            if (item.startsWith("(")) {
                keys.addAll(declaredIn(item.items(), childSchema));
                continue;
            }
            String name = item.accept("constraint") && !item.startsWith("foreign key") ? item.name() : "";
            boolean apart = item.accept("foreign key");
            while (apart && item.hasMore() && !item.startsWith("(")) {
                item.name();
            }
            List<String> columns = apart ? names(item) : List.of(item.name());
            if (item.skipPast("references")) {
                TableName parent = item.table(childSchema);
                keys.add(new Cascade(
                        apart ? name : IN_COLUMN,
                        columns,
                        parent,
                        names(item),
                        rule(item, "on delete"),
                        rule(item, "on update")));
            }
        }
        keys.removeIf(key -> !key.actsOnDelete() && !key.actsOnUpdate());
        return keys;
    }

    private static List<String> names(Tokens list) {
        return list.startsWith("(") ? list.items().stream().map(Tokens::name).toList() : List.of();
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

    /** Whether both are the same key, as far as their columns are known. */
    public boolean isLike(Cascade other) {
        return actsLike(other)
                && (columns.isEmpty() || String.join(",", columns).equalsIgnoreCase(String.join(",", other.columns)));
    }

    public Cascade withColumns(UnaryOperator<String> newName) {
        return new Cascade(name, columns.stream().map(newName).toList(), parent, parentColumns, onDelete, onUpdate);
    }

    public boolean deletesChildren() {
        return onDelete.equals("CASCADE") || onDelete.equals(UNKNOWN);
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
        return new Cascade(
                name, columns, renamed, parentColumns.stream().map(newName).toList(), onDelete, onUpdate);
    }
}
