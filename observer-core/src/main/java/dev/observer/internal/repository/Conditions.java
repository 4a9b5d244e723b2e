package dev.observer.internal.repository;

import dev.observer.Row;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.sql.Lexer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Writes the WHERE clauses of one table. */
final class Conditions {

    private static final Column UNKNOWN = new Column("", "text", 6, false);

    private final TableDialect dialect;
    private final TableInfo table;

    Conditions(TableDialect dialect, TableInfo table) {
        this.dialect = dialect;
        this.table = table;
    }

    /** The whole key that an id gives. */
    Map<Column, Object> key(@Nullable Object id) {
        List<Column> key = requireKey();
        if (!(id instanceof Map || id instanceof Row)) {
            return keyAmong(key.size() == 1 ? Collections.singletonMap(key.get(0), id) : Map.of());
        }
        Map<Column, @Nullable Object> given = Values.of(id).in(table, List.of(), new HashMap<>());
        if (!key.containsAll(given.keySet())) {
            throw new InvalidDataAccessApiUsageException(
                    "An id of \"" + table.name().table() + "\" holds its key " + names(key)
                            + " and nothing else, but this one has " + names(given.keySet()) + ".");
        }
        return keyAmong(given);
    }

    /** The whole key among a row's values. */
    Map<Column, Object> keyAmong(Map<Column, @Nullable Object> values) {
        Map<Column, Object> key = new LinkedHashMap<>();
        for (Column column : requireKey()) {
            Object value = values.get(column);
            if (value == null) {
                throw new InvalidDataAccessApiUsageException("The key of \""
                        + table.name().table() + "\" is " + names(table.key()) + ", but there is no value for \""
                        + column.name() + "\". Give each of them one; an id of several columns is a Map.");
            }
            key.put(column, value);
        }
        return key;
    }

    Fragment matching(Map<Column, Object> key) {
        return Fragment.join(
                " AND ",
                key.entrySet().stream()
                        .map(part -> Fragment.of(
                                dialect.quote(part.getKey().name()),
                                " = ",
                                dialect.value(part.getKey(), part.getValue())))
                        .toList());
    }

    /** A user's condition. Each argument is spelt for the column that was named last before it, or else for {@code usual}. */
    Fragment written(@Nullable String where, @Nullable Object[] arguments, @Nullable Column defaultColumn) {
        Lexer lexer = new Lexer(where == null ? "" : where, dialect.syntax());
        if (where == null || !lexer.next()) {
            throw new InvalidDataAccessApiUsageException("The condition is blank. To update every row of \""
                    + table.name().table() + "\", say so with \"1 = 1\".");
        }
        List<Object> parts = new ArrayList<>(List.of("("));
        Column near = null;
        int copied = 0;
        int used = 0;
        do {
            near = lexer.isName() ? table.column(lexer.name()).orElse(near) : near;
            if (lexer.is('?') && where.startsWith("??", lexer.start())) {
                lexer.next();
            } else if (lexer.is('?') && used++ < arguments.length) {
                parts.add(where.substring(copied, lexer.start()));
                parts.add(argument(near, defaultColumn, arguments[used - 1]));
                copied = lexer.end();
            }
        } while (lexer.next());
        if (used != arguments.length) {
            throw new InvalidDataAccessApiUsageException("The condition has " + used + " placeholders, but there are "
                    + arguments.length + " arguments. Give one for each ?.");
        }
        // The line break ends a comment that the condition may end with.
        parts.add(where.substring(copied) + "\n)");
        return Fragment.of(parts.toArray());
    }

    private Fragment argument(@Nullable Column near, @Nullable Column defaultColumn, @Nullable Object value) {
        Column column = near == null && Times.instantInJvmZone(value) != null ? defaultColumn : near;
        return dialect.argument(column == null ? UNKNOWN : column, value);
    }

    private List<Column> requireKey() {
        if (table.key().isEmpty()) {
            throw new InvalidDataAccessApiUsageException(
                    "Table \"" + table.name().table()
                            + "\" has no primary key, so a row cannot be found by id. Add one, or use insert and updateWhere.");
        }
        return table.key();
    }

    private static List<String> names(Collection<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
