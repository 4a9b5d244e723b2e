package dev.observer.internal.dialect;

import static java.util.stream.Collectors.joining;

import dev.observer.Row;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.RowFactory;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The SQL and the values of one kind of database. */
public interface TableDialect {

    /**
     * How many of its column's smallest steps quick writes can put a stamp ahead of the clock. A value beyond that was
     * not written so, but by another clock or in another zone, and is simply replaced.
     */
    long MOST_STEPS_AHEAD = 100_000;

    Set<Syntax> syntax();

    String quote(String identifier);

    /** A user's name for a table, as SQL. The table's own spelling is used where it is known. */
    default String quote(TablePattern name, @Nullable TableInfo known) {
        NamePattern schema = name.schema();
        String table = quote(known != null ? known.name().table() : spelling(name.table()));
        return schema == null ? table : quote(known != null ? known.name().schema() : spelling(schema)) + "." + table;
    }

    /** What the database makes of a name as the user wrote it. */
    default String spelling(NamePattern name) {
        return name.text();
    }

    /** Asks the catalog, in one round trip. Empty if the table cannot be seen. */
    Optional<TableInfo> describe(Connection connection, TablePattern name, boolean aboutToWrite) throws SQLException;

    /** Those by which the table refers to others. */
    List<ForeignKey> foreignKeys(Connection connection, TableName table) throws SQLException;

    /** Runs a query of these columns without holding its result in memory. The values have the Java types of an event's. */
    default void stream(Connection connection, Fragment query, List<Column> columns, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        query.stream(connection, 1000, row -> read(row).values().toArray(), rows);
    }

    /** What {@link #stream} must be given for a column, which is spelt as SQL. */
    default String selectAsEvent(Column column, String sql) {
        return sql;
    }

    /** A value that an event has for this column, as SQL that compares as the column did. */
    default Fragment eventValue(Column column, Object value) {
        return value(column, value);
    }

    /** A condition: the columns, which are spelt as SQL, hold one of these rows of values. */
    default Fragment isAmong(List<String> columns, List<List<Fragment>> rows) {
        List<Fragment> alternatives = rows.stream()
                .map(row -> columns.size() == 1 ? row.get(0) : Fragment.of("(", Fragment.join(", ", row), ")"))
                .toList();
        return Fragment.of("(", String.join(", ", columns), ") IN (", Fragment.join(", ", alternatives), ")");
    }

    /** A value as it is written to a column. A time is spelt as that column holds times. */
    Fragment value(Column column, @Nullable Object value);

    /** An argument of a user's condition, which is probably compared with the given column. */
    default Fragment argument(Column column, @Nullable Object value) {
        return value(column, value);
    }

    /** The statement's time on the database's clock, as the column holds times. */
    Fragment now(Column column);

    /**
     * The stamp, or the value after the one that the row holds if the stamp has not passed that yet. Empty for a column
     * of dates, which would run days ahead.
     *
     * @param held SQL for the row's value
     */
    Optional<Fragment> movedStamp(Column column, String held, Fragment stamp);

    /** A condition: the column holds this time, which is not null. */
    default Fragment holds(Column column, Object time) {
        return Fragment.of(quote(column.name()), " = ", value(column, time));
    }

    /** What to select, or to return from a write, for {@link #read}. */
    default String selectList(TableInfo table) {
        return "*";
    }

    /** The current row, with the Java types of an event's values. */
    Map<String, @Nullable Object> read(ResultSet row) throws SQLException;

    default RowFactory rowFactory() {
        return RowFactory.PLAIN;
    }

    /** Runs an INSERT and returns the row; {@code select} finds it again, given the key that the database generated. */
    default Optional<Row> insertReturning(
            Connection connection,
            Fragment insert,
            TableInfo table,
            Function<@Nullable Object, Optional<Fragment>> select)
            throws SQLException {
        return rows(connection, Fragment.of(insert, " RETURNING ", selectList(table))).stream()
                .findFirst();
    }

    /** Runs an UPDATE of at most one row and returns it; {@code select} finds it again. */
    default Optional<Row> updateReturning(Connection connection, Fragment update, TableInfo table, Fragment select)
            throws SQLException {
        return rows(connection, Fragment.of(update, " RETURNING ", selectList(table))).stream()
                .findFirst();
    }

    default List<Row> rows(Connection connection, Fragment query) throws SQLException {
        return query.query(connection, row -> rowFactory().of(read(row)));
    }

    /** With {@code ownKey}, the values' key stands even where the database would generate one. */
    default Fragment insert(String table, Map<Column, Fragment> values, boolean ownKey) {
        return values.isEmpty()
                ? Fragment.of("INSERT INTO ", table, " DEFAULT VALUES")
                : Fragment.of(
                        "INSERT INTO ",
                        table,
                        " (",
                        names(values.keySet()),
                        ") VALUES (",
                        Fragment.join(", ", List.copyOf(values.values())),
                        ")");
    }

    /** In an upsert, the value that its INSERT has for the column. */
    default Fragment proposed(Column column) {
        return Fragment.of("excluded.", quote(column.name()));
    }

    /** The INSERT, made to set these values in the row that has its primary key, if there is one. */
    default Fragment orUpdate(Fragment insert, TableInfo table, Map<Column, Fragment> updated) {
        return Fragment.of(
                insert,
                " ON CONFLICT (",
                names(table.key()),
                updated.isEmpty() ? ") DO NOTHING" : ") DO UPDATE SET ",
                assignments(updated));
    }

    /** Inserts or updates by primary key; {@code update} does the latter by itself, and is null if there is nothing to set. */
    default void upsert(
            Connection connection,
            Fragment insert,
            TableInfo table,
            Map<Column, Fragment> updated,
            @Nullable Fragment update)
            throws SQLException {
        orUpdate(insert, table, updated).update(connection);
    }

    default Fragment assignments(Map<Column, Fragment> values) {
        return Fragment.join(
                ", ",
                values.entrySet().stream()
                        .map(value -> Fragment.of(quote(value.getKey().name()), " = ", value.getValue()))
                        .toList());
    }

    default String names(Collection<Column> columns) {
        return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
    }
}
