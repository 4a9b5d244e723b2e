package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's name or a pattern of names.
 *
 * @param origin the property or the annotation that gave it, for messages
 * @param schema null for the default schema
 */
public record TablePattern(String origin, @Nullable NamePattern schema, NamePattern table) {

    public static TablePattern parse(String origin, String text) {
        List<NamePattern> parts = NamePattern.parse(text);
        if (parts.isEmpty() || parts.size() > 2) {
            throw new ConfigurationException(
                    origin + " has \"" + text + "\", which is not a table name or pattern.",
                    "Write table or schema.table, with * for any characters and double quotes around a name that has a dot.");
        }
        return of(origin, parts);
    }

    public static List<TablePattern> parseAll(String origin, Collection<String> texts) {
        return NamePattern.splitLists(texts).stream()
                .map(text -> parse(origin, text))
                .toList();
    }

    static TablePattern of(String origin, List<NamePattern> parts) {
        return new TablePattern(origin, parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1));
    }

    public static boolean anyMatches(List<TablePattern> patterns, TableName name, Naming naming) {
        for (TablePattern pattern : patterns) {
            if (pattern.matches(name, naming)) {
                return true;
            }
        }
        return false;
    }

    public boolean matches(TableName name, Naming naming) {
        return matchesSchema(name.schema(), naming)
                && table.matches(name.table(), naming)
                && (table.quoted() || !naming.system().holdsMessages(name));
    }

    public boolean matchesSchema(String name, Naming naming) {
        return schema == null ? name.equals(naming.defaultSchema()) : schema.matches(name, naming);
    }

    /** The tables that it may mean, if it has no wildcard. */
    Stream<TableName> spellings(Naming naming) {
        return Stream.of(
                new TableName(schema == null ? naming.defaultSchema() : schema.text(), table.text()), asTable(naming));
    }

    /** The name that the database would store for a table created with these words. */
    TableName asTable(Naming naming) {
        return new TableName(schema == null ? naming.defaultSchema() : stored(schema, naming), stored(table, naming));
    }

    private static String stored(NamePattern name, Naming naming) {
        return name.quoted() || naming.ignoresCase() ? name.text() : SqlText.fold(name.text());
    }

    public boolean hasWildcard() {
        return table.hasWildcard() || (schema != null && schema.hasWildcard());
    }

    @Override
    public String toString() {
        return schema == null ? table.toString() : schema + "." + table;
    }
}
