package dev.observer.internal.mysql.catalog;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.sql.SqlText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table as of some place in the binary log. Rows never depend on it, since each comes with its own column names. It gives
 * schema changes their columns, and remembers what the log does not say.
 *
 * @param secrets the columns that an exclusion has matched, under their present names
 * @param cascades the keys of which it is the child
 * @param versioned whether MariaDB keeps its history among its rows
 * @param types the names of those columns' types that are known, by the columns' names; all in lower case
 * @param stamp what the server should show of it while nothing happens that the log lacks; empty if that is not known
 */
public record TableDefinition(
        List<String> columns,
        Set<ExcludedColumn> secrets,
        Set<Cascade> cascades,
        boolean versioned,
        Map<String, String> types,
        String stamp) {

    public static final TableDefinition EMPTY = of(List.of());

    private static final TableName ANY_NAME = new TableName("", "");

    public static TableDefinition of(List<String> columns) {
        return new TableDefinition(columns, Set.of(), Set.of(), false, Map.of(), "");
    }

    public TableDefinition withCascades(Collection<Cascade> others) {
        return new TableDefinition(columns, secrets, Set.copyOf(others), versioned, types, stamp);
    }

    public TableDefinition withStamp(String now) {
        return new TableDefinition(columns, secrets, cascades, versioned, types, now);
    }

    public TableDefinition withVersioning(boolean now) {
        return new TableDefinition(columns, secrets, cascades, now, types, stamp);
    }

    /** With these types for the columns whose types are not known yet. */
    public TableDefinition withTypes(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(types);
        more.forEach((column, type) -> all.putIfAbsent(SqlText.fold(column), SqlText.fold(type)));
        all.keySet().retainAll(columns.stream().map(SqlText::fold).collect(Collectors.toSet()));
        return new TableDefinition(columns, secrets, cascades, versioned, Map.copyOf(all), stamp);
    }

    /** Empty if it is not known. */
    public String typeOf(String column) {
        return types.getOrDefault(SqlText.fold(column), "");
    }

    public TableDefinition withSecrets(Stream<ExcludedColumn> more) {
        return new TableDefinition(
                columns,
                Stream.concat(secrets.stream(), more).collect(Collectors.toUnmodifiableSet()),
                cascades,
                versioned,
                types,
                stamp);
    }

    public ExcludedColumns excludedAs(TableName name) {
        return new ExcludedColumns(name, columns, secrets);
    }

    /** With what these exclusions match under its present names. */
    public TableDefinition hiding(Collection<ColumnPattern> exclusions, TableName name, Naming naming) {
        return withSecrets(excludedAs(name).matching(exclusions, naming).excluded().stream());
    }

    public List<String> visible(Collection<ColumnPattern> exclusions) {
        List<String> hidden = excludedAs(ANY_NAME).hiddenBy(exclusions);
        return columns.stream().filter(column -> !hidden.contains(column)).toList();
    }

    public boolean hasColumns(List<String> names) {
        return names.size() == columns.size()
                && IntStream.range(0, names.size()).allMatch(i -> names.get(i).equalsIgnoreCase(columns.get(i)));
    }

    /** After a change that was not seen. */
    public TableDefinition foundWith(List<String> actual) {
        return new TableDefinition(actual, Set.of(), cascades, versioned, Map.of(), "")
                .withSecrets(excludedAs(ANY_NAME).afterUnseen(actual, true));
    }

    /** Column names ignore case. */
    public static int indexOf(List<String> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }

    public byte[] encode() {
        return Fields.encode(List.of(
                columns,
                secrets.stream()
                        .map(secret -> List.of(secret.column(), secret.entry()))
                        .toList(),
                cascades.stream()
                        .map(key -> List.of(
                                key.name(),
                                key.parent().schema(),
                                key.parent().table(),
                                key.parentColumns(),
                                key.onDelete(),
                                key.onUpdate(),
                                key.columns()))
                        .toList(),
                versioned,
                types.entrySet().stream()
                        .map(type -> List.of(type.getKey(), type.getValue()))
                        .toList(),
                stamp));
    }

    public static TableDefinition decode(byte[] bytes) {
        Fields fields = Fields.decode(bytes);
        return new TableDefinition(
                fields.list(0, String.class),
                fields.nested(1).stream()
                        .map(secret -> new ExcludedColumn(secret.text(0), secret.text(1)))
                        .collect(Collectors.toUnmodifiableSet()),
                fields.nested(2).stream()
                        .map(key -> new Cascade(
                                key.text(0),
                                key.has(6) ? key.list(6, String.class) : List.of(),
                                new TableName(key.text(1), key.text(2)),
                                key.list(3, String.class),
                                key.text(4),
                                key.text(5)))
                        .collect(Collectors.toUnmodifiableSet()),
                fields.flag(3),
                fields.has(4)
                        ? fields.nested(4).stream()
                                .collect(Collectors.toUnmodifiableMap(type -> type.text(0), type -> type.text(1)))
                        : Map.of(),
                fields.has(5) ? fields.text(5) : "");
    }
}
