package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The tables as the relay knows them, kept with its place. */
public final class StoredDefinitions {

    private final OwnTables tables;

    public StoredDefinitions(OwnTables tables) {
        this.tables = tables;
    }

    public Map<TableName, TableDefinition> load(Connection connection) throws SQLException {
        return tables
                .sql("SELECT schema_name, table_name, body FROM @.shape WHERE dropped IS NULL")
                .query(
                        connection,
                        row -> Map.entry(
                                new TableName(row.getString(1), row.getString(2)),
                                TableDefinition.decode(row.getBytes(3))))
                .stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Writes the difference. {@code head} is the log's last transaction. */
    public void save(
            Connection connection,
            Map<TableName, TableDefinition> before,
            Map<TableName, TableDefinition> after,
            long head)
            throws SQLException {
        List<Fragment> writes = new ArrayList<>();
        before.keySet().stream()
                .filter(table -> !after.containsKey(table))
                .forEach(table -> writes.add(tables.sql(
                        "UPDATE @.shape SET dropped = ? WHERE schema_name = ? AND table_name = ?",
                        head,
                        table.schema(),
                        table.table())));
        Set<String> exclusions = new TreeSet<>();
        after.forEach((table, shape) -> {
            if (!shape.equals(before.get(table))) {
                writes.add(tables.sql(
                        "REPLACE INTO @.shape VALUES (?, ?, ?, NULL)", table.schema(), table.table(), shape.encode()));
                shape.secrets().forEach(secret -> exclusions.add(secret.entry()));
            }
        });
        exclusions.forEach(pattern -> writes.add(tables.sql("INSERT IGNORE INTO @.exclusion VALUES (?)", pattern)));
        Fragment.batch(connection, writes);
    }

    /** With those that were dropped or renamed after this transaction. */
    List<TableName> namesSince(Connection connection, long transaction) throws SQLException {
        return tables.sql(
                        "SELECT schema_name, table_name FROM @.shape WHERE table_name <> '' AND (dropped IS NULL OR dropped > ?)",
                        transaction)
                .query(connection, row -> new TableName(row.getString(1), row.getString(2)));
    }

    /** The exclusions that have matched a column at some time. */
    public List<String> matchedExclusions(Connection connection) throws SQLException {
        return tables.sql("SELECT pattern FROM @.exclusion").query(connection, row -> row.getString(1));
    }
}
