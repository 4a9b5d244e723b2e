package dev.observer.internal.repository;

import dev.observer.internal.dialect.Column;
import dev.observer.internal.jdbc.Fragment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes many rows' updates, and the text only once for all that share it. */
final class UpdateBatch {

    private final Statements table;
    private final Map<String, @Nullable Column> columns = new HashMap<>();
    private final Map<String, @Nullable Column> properties = new HashMap<>();
    private final @Nullable Fragment stamp;

    /** By the columns that are set and the SQL of each value, which on some databases depends on the value's type. */
    private final Map<List<String>, String> texts = new HashMap<>();

    UpdateBatch(Statements table) {
        this.table = table;
        this.stamp = table.updateStamp();
    }

    Fragment update(Values values) {
        Map<Column, @Nullable Object> row = table.resolve(values, values.properties() ? properties : columns);
        Map<Column, Object> key = table.conditions().keyAmong(row);
        Map<Column, Fragment> written = table.forUpdate(row, key, stamp);
        List<String> shape = new ArrayList<>();
        List<@Nullable Object> arguments = new ArrayList<>();
        written.forEach((column, value) -> add(column, value, shape, arguments));
        key.forEach((column, value) -> add(column, table.dialect().value(column, value), shape, arguments));
        String text = texts.computeIfAbsent(
                shape,
                added -> table.update(written, table.conditions().matching(key)).text());
        return new Fragment(text, arguments);
    }

    private static void add(Column column, Fragment value, List<String> shape, List<@Nullable Object> arguments) {
        shape.add(column.name());
        shape.add(value.text());
        value.arguments().forEach(arguments::add);
    }
}
