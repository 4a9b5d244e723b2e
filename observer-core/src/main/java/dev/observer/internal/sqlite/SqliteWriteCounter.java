package dev.observer.internal.sqlite;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.dialect.WriteCounter;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Has TEMP triggers on a replica's connection note each write in a TEMP table. */
final class SqliteWriteCounter implements WriteCounter {

    private static final String NOTES = "observer_written";

    private final Connection connection;

    /** A note has its table's index in this list. */
    private final List<TargetTable> tables;

    private final int width;

    SqliteWriteCounter(Connection connection, Map<TargetTable, List<TargetTable.Field>> columns) throws SQLException {
        this.connection = connection;
        // A virtual table has no root page, and can have no trigger.
        this.tables = columns.keySet().stream()
                .filter(table -> !table.storage().equals("0"))
                .toList();
        this.width =
                tables.stream().mapToInt(table -> table.rowId().size()).max().orElse(1);
        dropTemporaryObjects();
        if (!columns.isEmpty()) {
            run("CREATE TEMP TABLE " + NOTES + " (tbl, gone, " + ids(width) + ")");
        }
        for (TargetTable table : tables) {
            String replicated = columns.getOrDefault(table, List.of()).stream()
                    .map(TargetTable.Field::quoted)
                    .collect(joining(", "));
            note(table, "insert", "INSERT", "new");
            note(table, "update", "UPDATE OF " + replicated, "new");
            note(table, "delete", "DELETE", "old");
        }
    }

    // DROP TRIGGER would miss those whose table another connection has dropped, which come back if it is made anew.
    private void dropTemporaryObjects() throws SQLException {
        int store = Fragment.of("PRAGMA temp_store")
                .query(connection, row -> row.getInt(1))
                .get(0);
        run("PRAGMA temp_store = " + (store + 1) % 3);
        run("PRAGMA temp_store = " + store);
    }

    private void note(TargetTable table, String name, String event, String row) throws SQLException {
        int number = tables.indexOf(table);
        run("CREATE TEMP TRIGGER " + NOTES + "_" + number + "_" + name + " AFTER " + event + " ON " + table.ownRows()
                + " BEGIN INSERT INTO " + NOTES + " (tbl, gone, "
                + ids(table.rowId().size()) + ") VALUES (" + number + ", " + (row.equals("old") ? 1 : 0)
                + table.rowId().stream().map(id -> ", " + row + "." + id).collect(joining()) + "); END");
    }

    @Override
    public boolean start() throws SQLException {
        run("DELETE FROM temp." + NOTES);
        return true;
    }

    @Override
    public Map<TableName, Writes> read() throws SQLException {
        return Fragment.of("SELECT tbl, sum(gone), sum(NOT gone) FROM temp." + NOTES + " GROUP BY tbl")
                .query(
                        connection,
                        row -> Map.entry(
                                tables.get(row.getInt(1)).name(), new Writes(row.getLong(2), row.getLong(3), 0)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public String isWritten(TableName name) {
        int number = tables.stream().map(TargetTable::name).toList().indexOf(name);
        List<String> id = tables.get(number).rowId();
        return "(" + String.join(", ", id) + ") IN (SELECT " + ids(id.size()) + " FROM temp." + NOTES + " WHERE tbl = "
                + number + " AND NOT gone)";
    }

    private static String ids(int count) {
        return IntStream.range(0, count).mapToObj(i -> "id" + i).collect(joining(", "));
    }

    private void run(String sql) throws SQLException {
        Fragment.of(sql).update(connection);
    }
}
