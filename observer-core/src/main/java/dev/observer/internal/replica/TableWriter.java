package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.replica.connection.Target;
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
    private final int[] settable;
    private final int[] fixed;

    TableWriter(Target target, Mapping mapping, List<TargetTable.Reference> references) {
        this.target = target;
        this.mapping = mapping;
        this.table = mapping.table().ownRows();
        this.fields = mapping.fields();
        this.parents = references.stream()
                .filter(reference -> reference.child().equals(name()))
                .toList();
        this.children = references.stream()
                .filter(reference -> reference.parent().equals(name()))
                .toList();
        List<TargetTable.Field> scope = Stream.ofNullable(mapping.scope()).toList();
        this.inScope = " WHERE true" + each(scope, " AND @ = ?", "");
        this.byKey = inScope + matching(mapping.keyFields());
        this.insert = target.dialect()
                .insert(
                        Target.quote(name()),
                        columns(Stream.concat(scope.stream(), fields.stream()).toList()));
        // A row whose identity differs is another row, and has to make way.
        List<TargetTable.Field> identities =
                fields.stream().filter(TableWriter::isFixed).toList();
        this.isRow = byKey + matching(identities);
        this.fixed = identities.stream().mapToInt(fields::indexOf).toArray();
        // Not the key: even setting it to itself has SQLite search every table that refers to it.
        this.settable = changeable().mapToInt(fields::indexOf).toArray();
        this.update = set(each(changeable().toList(), "@ = ?", ", ")) + isRow;
    }

    /** The source's name for it. */
    TableName source() {
        return mapping.layout().table();
    }

    TableName name() {
        return mapping.table().name();
    }

    Mapping mapping() {
        return mapping;
    }

    List<TargetTable.Reference> parents() {
        return parents;
    }

    List<TargetTable.Reference> children() {
        return children;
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

    /** Returns how many went in. */
    int insert(List<List<@Nullable Object>> rows) throws SQLException {
        return target.insert(
                insert,
                mapping.scope() == null
                        ? rows
                        : rows.stream()
                                .map(row -> join(mapping.scopeValue(), row))
                                .toList());
    }

    /** Inserts these columns of the rows that a clause finds. It takes {@link Mapping#scopeValue}. */
    long insertAll(String from) throws SQLException {
        TargetTable.Field scope = mapping.scope();
        return target.write(
                insert + " SELECT " + (scope == null ? "" : scope.placeholder() + ", ") + columns(fields) + from,
                join(mapping.scopeValue(), mapping.scopeValue()));
    }

    boolean hasColumnsToUpdate() {
        return settable.length > 0;
    }

    /** Returns how many rows each found. */
    int[] update(List<NetChange> rows) throws SQLException {
        if (hasColumnsToUpdate()) {
            return target.batch(
                    update,
                    rows.stream()
                            .map(row -> join(only(row, settable), identify(row)))
                            .toList());
        }
        int[] found = new int[rows.size()];
        for (int i = 0; i < found.length; i++) {
            found[i] = has(rows.get(i)) ? 1 : 0;
        }
        return found;
    }

    /** Whether the target has this row, whatever it holds. */
    boolean has(NetChange row) throws SQLException {
        return target.exists("SELECT 1 FROM " + table + isRow, identify(row));
    }

    boolean has(RowKey key) throws SQLException {
        return target.exists("SELECT 1 FROM " + table + byKey, at(key));
    }

    int[] delete(List<NetChange> rows) throws SQLException {
        return target.batch(
                "DELETE FROM " + table + byKey,
                rows.stream().map(row -> at(row.key())).toList());
    }

    /** False if the target lacks the row, or will not have it changed so. */
    boolean move(RowKey from, RowKey to) throws SQLException {
        boolean[] found = {false};
        return mapping.keyFields().stream().allMatch(field -> field.filled() == TargetTable.Filled.BY_WRITER)
                && target.attempt(() -> found[0] =
                        target.write(set(each(mapping.keyFields(), "@ = ?", ", ")) + byKey, join(to.values(), at(from)))
                                > 0)
                && found[0];
    }

    /** Frees the row's unique values for others, as far as it can. The row must be written or deleted afterwards. */
    void vacate(RowKey key) throws SQLException {
        for (TargetTable.Field field : unique().toList()) {
            for (String value : Stream.concat(
                            field.nullable() ? Stream.of("NULL") : Stream.of(),
                            target.dialect().unusedValue(Target.quote(name()), field).stream())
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
        return new NetChange(row.key(), values, row.origin(), row.existed(), row.position());
    }

    /** The same for a row of the target, which is the way out. */
    void dropParents(RowKey key) throws SQLException {
        dropParents(byKey, at(key));
    }

    /** The same for the rows whose keys a query finds. */
    void dropParents(String keys) throws SQLException {
        dropParents(among(keys), mapping.scopeValue());
    }

    private void dropParents(String where, List<@Nullable Object> values) throws SQLException {
        List<TargetTable.Field> optional = optionalParents();
        if (!optional.isEmpty()) {
            target.attempt(() -> target.write(set(each(optional, "@ = NULL", ", ")) + where, values));
        }
    }

    boolean isEmpty() throws SQLException {
        return !target.exists("SELECT 1" + from(), mapping.scopeValue());
    }

    long count() throws SQLException {
        return target.query("SELECT count(*)" + from(), mapping.scopeValue(), row -> row.getLong(1))
                .get(0);
    }

    /** The FROM and WHERE clauses for this source's rows, which take {@link Mapping#scopeValue}. */
    String from() {
        return " FROM " + table + inScope;
    }

    /** Up to so many keys of the rows that these clauses find. They take {@link Mapping#scopeValue}. */
    List<RowKey> keys(String from, int most) throws SQLException {
        int width = mapping.keyFields().size();
        return target.query("SELECT " + keyList() + from + " LIMIT " + most, mapping.scopeValue(), row -> {
            List<@Nullable Object> values = new ArrayList<>();
            for (int i = 1; i <= width; i++) {
                values.add(target.dialect().read(row, i));
            }
            return new RowKey(values);
        });
    }

    String keyList() {
        return columns(mapping.keyFields());
    }

    static String columns(List<TargetTable.Field> fields) {
        return each(fields, "@", ", ");
    }

    /** The same as {@link #from()}, for the rows whose keys a query finds. */
    String from(String keys) {
        return " FROM " + table + among(keys);
    }

    private String among(String keys) {
        return inScope + " AND (" + keyList() + ") IN (" + keys + ")";
    }

    /** A condition on one of its rows: that a row of the child refers to it. */
    String isReferredTo(TargetTable.Reference reference, TableWriter child) {
        return "(" + quoted(reference.parentColumns()) + ") IN (SELECT " + quoted(reference.columns()) + " FROM "
                + child.table + ")";
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(SqlText::quote).collect(joining(", "));
    }

    private static String matching(List<TargetTable.Field> fields) {
        return fields.stream()
                .map(field -> " AND " + field.quoted() + " = " + field.placeholder())
                .collect(joining());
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

    private List<@Nullable Object> at(RowKey key) {
        return join(mapping.scopeValue(), key.values());
    }

    private List<@Nullable Object> identify(NetChange row) {
        return join(at(row.key()), only(row, fixed));
    }

    private static List<@Nullable Object> only(NetChange row, int[] positions) {
        List<@Nullable Object> values = new ArrayList<>(positions.length);
        for (int position : positions) {
            values.add(row.values().get(position));
        }
        return values;
    }

    private static boolean isFixed(TargetTable.Field field) {
        return field.filled() == TargetTable.Filled.AT_INSERT;
    }

    static List<@Nullable Object> join(List<@Nullable Object> first, List<@Nullable Object> second) {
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
