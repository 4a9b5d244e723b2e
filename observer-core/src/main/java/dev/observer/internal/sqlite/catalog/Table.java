package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.sql.SqlText;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An ordinary table as {@code sqlite_master} has it.
 *
 * @param entry its rowid in {@code sqlite_master}
 */
public record Table(String name, String sql, long rootPage, long entry, List<Column> columns, boolean hasRowId) {

    /** A column; {@code keyPosition} counts from 1, and is 0 outside the primary key. */
    public record Column(
            String name, String type, boolean notNull, String defaultSql, int keyPosition, boolean generated) {}

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public List<String> primaryKey() {
        return columns.stream()
                .filter(column -> column.keyPosition() > 0)
                .sorted(Comparator.comparingInt(Column::keyPosition))
                .map(Column::name)
                .toList();
    }

    /** The column's position, or -1. */
    public int indexOf(String column) {
        String wanted = SqlText.fold(column);
        return IntStream.range(0, columns.size())
                .filter(i -> SqlText.fold(columns.get(i).name()).equals(wanted))
                .findFirst()
                .orElse(-1);
    }

    /** The INTEGER PRIMARY KEY column, if there is one. */
    public Optional<String> rowIdAlias() {
        List<String> key = primaryKey();
        boolean aliases = hasRowId
                && key.size() == 1
                && columns.get(indexOf(key.get(0))).type().equalsIgnoreCase("INTEGER");
        return aliases ? Optional.of(key.get(0)) : Optional.empty();
    }

    /** A name that reaches the rowid. Columns can shadow all three of the built-in ones. */
    public Optional<String> rowIdName() {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(name -> hasRowId && indexOf(name) < 0)
                .findFirst()
                .or(this::rowIdAlias);
    }
}
