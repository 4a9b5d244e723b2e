package dev.observer.internal.sqlite.trigger;

import static java.util.stream.Collectors.joining;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UniqueKey;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the rows that a REPLACE deletes, for which SQLite fires no trigger unless triggers are recursive.
 *
 * <p>Before a write, the rows that conflict with it are copied to a TEMP table. Updates and real deletes keep those
 * copies true. After the write, a copy whose row has vanished, or has been overwritten, is logged as a delete.
 */
final class ReplaceProbe {

    /** Writes that were ignored leave their copies behind. Past this many they are cleared, to keep each look cheap. */
    private static final int CROWDED = 32;

    private final Names names;
    private final Table table;
    private final List<UniqueKey> keys;
    private final Layout layout;
    private final int layoutId;
    private final boolean logsRowId;
    private final String source;
    private final String replacedRows;
    /** What tells rows apart: the rowid, or else the primary key. */
    private final List<Field> identity;

    private final List<Field> copied;

    private record Field(String inTable, String inCopy, String collation) {}

    ReplaceProbe(
            Names names,
            String schema,
            Table table,
            List<UniqueKey> keys,
            Layout layout,
            int layoutId,
            boolean logsRowId) {
        this.names = names;
        this.table = table;
        this.keys = keys;
        this.layout = layout;
        this.layoutId = layoutId;
        this.logsRowId = logsRowId;
        this.source = SqlText.quote(schema, table.name());
        this.replacedRows = names.replacedRows(layoutId, table.columns().size());
        this.identity = table.rowIdName()
                .map(name -> List.of(new Field(SqlText.quote(name), "rowid", "BINARY")))
                .orElseGet(() -> keys.stream()
                        .filter(UniqueKey::primary)
                        .flatMap(key -> key.parts().stream())
                        .map(part -> field(part.column(), part.collation()))
                        .toList());
        Map<String, Field> fields = new LinkedHashMap<>();
        Stream.concat(
                        identity.stream(),
                        layout.columns().stream().map(column -> field(table.indexOf(column), "BINARY")))
                .forEach(field -> fields.putIfAbsent(field.inCopy(), field));
        this.copied = List.copyOf(fields.values());
    }

    /** The table of copies. Another connection can outdate them, so it must be emptied for each transaction. */
    String replacedRows() {
        return replacedRows;
    }

    String createReplacedRows() {
        return "CREATE TABLE IF NOT EXISTS temp." + replacedRows
                + IntStream.range(0, table.columns().size())
                        .mapToObj(i -> "c" + i + " BLOB")
                        .collect(joining(",", "(", ")"));
    }

    String beforeWrite(boolean update) {
        String row = SqlText.quote(table.name());

        StringBuilder body = new StringBuilder(counted(
                "DELETE FROM " + replacedRows + " WHERE (SELECT count(*) FROM " + replacedRows + ") > " + CROWDED));
        for (String conflict : conflicts()) {
            body.append(counted("INSERT INTO " + replacedRows + list(copied, Field::inCopy, "(", ")") + " SELECT "
                    + list(copied, Field::inTable, "", "")
                    + " FROM " + source + " WHERE " + conflict + " AND NOT EXISTS (SELECT 1 FROM " + replacedRows
                    + " WHERE "
                    + isCopyOf(row) + ")"
                    + (update ? " AND NOT " + same(field -> row + "." + field.inTable(), "OLD") : "")));
        }
        return body.toString();
    }

    /** For a BEFORE trigger: whether any row is in the way of the write. */
    String findsConflict(boolean update) {
        String row = SqlText.quote(table.name());
        String other = update ? " AND NOT " + same(field -> row + "." + field.inTable(), "OLD") : "";
        return conflicts().stream()
                .map(conflict -> "EXISTS (SELECT 1 FROM " + row + " WHERE " + conflict + other + ")")
                .collect(joining(" OR "));
    }

    private List<String> conflicts() {
        List<String> conflicts =
                new ArrayList<>(keys.stream().map(this::conflict).toList());
        table.rowIdName().map(SqlText::quote).ifPresent(name -> conflicts.add(name + " = NEW." + name));
        return conflicts;
    }

    String beforeDelete() {
        return counted("DELETE FROM " + replacedRows + " WHERE " + isCopyOf("OLD"));
    }

    String afterInsert() {
        return logReplacedRows(replaced());
    }

    String afterUpdate() {
        return logReplacedRows("NOT " + isCopyOf("OLD") + " AND " + replaced())
                + counted("UPDATE " + replacedRows + " SET "
                        + list(copied, field -> field.inCopy() + " = NEW." + field.inTable(), "", "") + " WHERE "
                        + isCopyOf("OLD"));
    }

    private String replaced() {
        return "(" + isCopyOf("NEW") + " OR NOT EXISTS (SELECT 1 FROM " + source + " WHERE "
                + isCopyOf(SqlText.quote(table.name())) + "))";
    }

    private String logReplacedRows(String condition) {
        List<String> values = layout.columns().stream()
                .map(column -> replacedRows + ".c" + table.indexOf(column))
                .toList();
        return ChangeRows.insert(
                        names.log(),
                        layoutId,
                        Operation.DELETE,
                        "",
                        logsRowId ? replacedRows + ".rowid" : "NULL",
                        values,
                        replacedRows,
                        condition)
                + counted("DELETE FROM " + replacedRows + " WHERE " + condition);
    }

    private String conflict(UniqueKey key) {
        Stream<String> equalities = key.parts().stream()
                .map(part -> (part.column() >= 0
                                ? SqlText.quote(table.columns()
                                                .get(part.column())
                                                .name()) + " = "
                                        + newValue(table.columns().get(part.column()))
                                : "(" + part.expression() + ") = (SELECT " + part.expression() + " FROM (SELECT "
                                        + newRow() + "))")
                        + " COLLATE " + SqlText.quote(part.collation()));
        return Stream.concat(equalities, key.where().isEmpty() ? Stream.of() : Stream.of("(" + key.where() + ")"))
                .collect(joining(" AND "));
    }

    private String newRow() {
        return table.columns().stream()
                .map(column -> newValue(column) + " AS " + SqlText.quote(column.name()))
                .collect(joining(","));
    }

    // REPLACE puts the default in place of a forbidden NULL, but only after BEFORE triggers have run.
    private static String newValue(Table.Column column) {
        String value = "NEW." + SqlText.quote(column.name());
        if (!column.notNull() || column.defaultSql().isEmpty()) {
            return value;
        }
        Lexer lexer = new Lexer(column.defaultSql(), SqliteSyntax.SYNTAX);
        boolean name = lexer.next()
                && lexer.isName()
                && lexer.end() == column.defaultSql().length()
                && !column.defaultSql().matches("(?i)\\d.*|null|true|false|current_(date|time|timestamp)");
        // As a default, a bare or quoted name is a string.
        return "coalesce(" + value + ","
                + (name ? "'" + lexer.name().replace("'", "''") + "'" : column.defaultSql() + "\n") + ")";
    }

    private String isCopyOf(String row) {
        return same(field -> replacedRows + "." + field.inCopy(), row);
    }

    private String same(Function<Field, String> left, String row) {
        return identity.stream()
                .map(field -> row + "." + field.inTable() + " = " + left.apply(field) + " COLLATE "
                        + SqlText.quote(field.collation()))
                .collect(joining(" AND ", "(", ")"));
    }

    private Field field(int column, String collation) {
        return new Field(SqlText.quote(table.columns().get(column).name()), "c" + column, collation);
    }

    private String counted(String statement) {
        return statement + ";" + TempLog.tally(names);
    }

    private static String list(List<Field> fields, Function<Field, String> text, String open, String close) {
        return fields.stream().map(text).collect(joining(",", open, close));
    }
}
