package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements on one table of the target. Each is confined to this source's rows. */
final class TableWriter {
    private final Target target;
    private final Mapping mapping;
    private final String table;
    private final List<TargetTable.Field> fields;
    private final List<TargetTable.Reference> parents;
    private final List<TargetTable.Reference> children;
    private final String inScope;
    private final String byKey;
    private final String insert;
    private final String isRow;
    private final String update;

    TableWriter(Target target, Mapping mapping, List<TargetTable.Reference> references) {
        this.target = target;
        this.mapping = mapping;
        this.table = Target.quote(name());
        this.fields = mapping.fields();
        this.parents = references.stream()
                .filter(reference -> reference.child().equals(name()))
                .toList();
        this.children = references.stream()
                .filter(reference -> reference.parent().equals(name()))
                .toList();
        List<TargetTable.Field> scope = Stream.ofNullable(mapping.scope()).toList();
        this.inScope = " WHERE true" + each(scope, " AND @ = ?", "");
        this.byKey = inScope + each(mapping.keyFields(), " AND @ = ?", "");
        List<TargetTable.Field> all =
                Stream.concat(scope.stream(), fields.stream()).toList();
        this.insert = target.dialect().insert(table, each(all, "@", ", ")) + " VALUES (" + each(all, "?", ", ") + ")";
        // A row whose identity differs is another row, and has to make way.
        this.isRow = byKey + each(fields.stream().filter(TableWriter::isFixed).toList(), " AND @ = ?", "");
        List<TargetTable.Field> settable =
                fields.stream().filter(field -> !isFixed(field)).toList();
        this.update = settable.isEmpty()
                ? "DELETE FROM " + table + isRow + " AND false"
                : set(each(settable, "@ = ?", ", ")) + isRow;
    }

    TableName name() {
        return mapping.table().name();
    }

    Mapping mapping() {
        return mapping;
    }

    List<TableName> parents() {
        return parents.stream().map(TargetTable.Reference::parent).toList();
    }

    /** Whether deleting one of its rows can fail, or cascade. */
    boolean isReferenced() {
        return !children.isEmpty();
    }

    /** Whether an update of another table can change the keys of its rows. */
    boolean keyFollowsParent() {
        return parents.stream()
                .anyMatch(reference -> reference.follows()
                        && mapping.keyFields().stream()
                                .anyMatch(field -> reference.columns().contains(field.name())));
    }

    /** Whether {@link #vacate} would drag rows of other tables along. */
    boolean vacatingCascades() {
        return children.stream()
                .anyMatch(reference -> reference.follows()
                        && unique().anyMatch(field -> reference.parentColumns().contains(field.name())));
    }

    int[] insert(List<NetChange> rows) throws SQLException {
        return target.batch(
                insert,
                rows.stream()
                        .map(row -> join(mapping.scopeValue(), row.values()))
                        .toList());
    }

    int[] update(List<NetChange> rows) throws SQLException {
        return target.batch(
                update,
                rows.stream().map(row -> join(only(row, false), identify(row))).toList());
    }

    /** Whether the target has this row, whatever it holds. */
    boolean has(NetChange row) throws SQLException {
        return !target.query("SELECT 1 FROM " + table + isRow, identify(row), found -> true)
                .isEmpty();
    }

    boolean has(Key key) throws SQLException {
        return !target.query("SELECT 1 FROM " + table + byKey, at(key), found -> true)
                .isEmpty();
    }

    int[] delete(List<NetChange> rows) throws SQLException {
        return target.batch(
                "DELETE FROM " + table + byKey,
                rows.stream().map(row -> at(row.key())).toList());
    }

    /** False if the target lacks the row, or will not have it changed so. */
    boolean move(Key from, Key to) throws SQLException {
        boolean[] found = {false};
        return mapping.keyFields().stream().allMatch(field -> field.filled() == TargetTable.Filled.BY_WRITER)
                && target.attempt(() -> found[0] = target.write(
                        set(each(mapping.keyFields(), "@ = ?", ", ")) + byKey, join(to.values(), at(from))))
                && found[0];
    }

    /** Frees the row's unique values for others, as far as it can. The row must be written or deleted afterwards. */
    void vacate(Key key) throws SQLException {
        for (TargetTable.Field field : unique().toList()) {
            for (String value : Stream.concat(
                            field.nullable() ? Stream.of("NULL") : Stream.of(),
                            target.dialect().unusedValue(table, field).stream())
                    .toList()) {
                if (target.attempt(() ->
                        target.write(set(SqlText.quote(field.name()) + " = " + value) + byKey, at(key)))) {
                    break;
                }
            }
        }
    }

    /** The row with NULL for the parents that it can do without, which is the way into a cycle of foreign keys. */
    NetChange withoutParents(NetChange row) {
        List<@Nullable Object> values = new ArrayList<>(row.values());
        optionalParents().forEach(field -> values.set(fields.indexOf(field), null));
        return new NetChange(row.key(), values, row.origin(), row.existed());
    }

    /** The same for a row of the target, which is the way out. */
    void dropParents(Key key) throws SQLException {
        List<TargetTable.Field> optional = optionalParents();
        if (!optional.isEmpty()) {
            target.attempt(() -> target.write(set(each(optional, "@ = NULL", ", ")) + byKey, at(key)));
        }
    }

    boolean isEmpty() throws SQLException {
        return target.query("SELECT 1 FROM " + table + inScope + " LIMIT 1", mapping.scopeValue(), found -> true)
                .isEmpty();
    }

    long count() throws SQLException {
        return target.query("SELECT count(*) FROM " + table + inScope, mapping.scopeValue(), row -> row.getLong(1))
                .get(0);
    }

    /** A query for the keys of this source's rows, which takes {@link Mapping#scopeValue}. */
    String selectKeys() {
        return "SELECT " + keyList() + " FROM " + table + inScope;
    }

    String keyList() {
        return each(mapping.keyFields(), "@", ", ");
    }

    /** Deletes the rows whose keys a query finds. It takes {@link Mapping#scopeValue} too. */
    void deleteAll(String keys) throws SQLException {
        target.write(
                "DELETE FROM " + table + inScope + " AND (" + keyList() + ") IN (" + keys + ")",
                join(mapping.scopeValue(), mapping.scopeValue()));
    }

    private List<TargetTable.Field> optionalParents() {
        return changeable()
                .filter(field -> field.nullable()
                        && parents.stream()
                                .anyMatch(reference -> reference.columns().contains(field.name())))
                .toList();
    }

    private Stream<TargetTable.Field> unique() {
        return changeable().filter(field -> mapping.table().uniqueColumns().contains(field.name()));
    }

    private Stream<TargetTable.Field> changeable() {
        return fields.stream()
                .filter(field -> !isFixed(field) && !mapping.keyFields().contains(field));
    }

    private String set(String assignments) {
        return target.dialect().update(table) + " SET " + assignments;
    }

    private List<@Nullable Object> at(Key key) {
        return join(mapping.scopeValue(), key.values());
    }

    private List<@Nullable Object> identify(NetChange row) {
        return join(at(row.key()), only(row, true));
    }

    private List<@Nullable Object> only(NetChange row, boolean fixed) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            if (isFixed(fields.get(i)) == fixed) {
                values.add(row.values().get(i));
            }
        }
        return values;
    }

    private static boolean isFixed(TargetTable.Field field) {
        return field.filled() == TargetTable.Filled.AT_INSERT;
    }

    private static List<@Nullable Object> join(List<@Nullable Object> first, List<@Nullable Object> second) {
        if (first.isEmpty() || second.isEmpty()) {
            return first.isEmpty() ? second : first;
        }
        List<@Nullable Object> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }

    private static String each(List<TargetTable.Field> fields, String template, String separator) {
        return fields.stream()
                .map(field -> template.replace("@", SqlText.quote(field.name())))
                .collect(joining(separator));
    }
}
