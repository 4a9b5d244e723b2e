package dev.observer.internal.postgres.install;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads what a selection is checked against. */
public final class PostgresInventory {

    private PostgresInventory() {}

    public static Inventory read(Queries queries, Selection selection, Naming naming, String prefix)
            throws SQLException {
        Map<TableName, List<String>> tables = new HashMap<>();
        Map<TableName, String> unobservable = new HashMap<>();
        queries.query(
                """
                SELECT n.nspname, c.relname,
                       ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)::text,
                       CASE WHEN c.relkind IN ('v', 'm') THEN 'it is a view, so name the tables that it reads'
                            WHEN c.relkind = 'f' THEN 'it is a foreign table'
                            WHEN c.relispartition THEN 'it is a partition, so name its root table'
                            WHEN EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
                                THEN 'it belongs to an extension' END
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('information_schema', ?) AND left(n.nspname, 3) <> 'pg_'""",
                row -> {
                    TableName name = new TableName(row.getString(1), row.getString(2));
                    if (row.getString(4) == null) {
                        tables.put(name, RowTextParser.strings(row.getString(3)));
                    } else {
                        unobservable.put(name, row.getString(4));
                    }
                    return name;
                },
                prefix);
        Set<String> schemas = Set.copyOf(queries.query("SELECT nspname FROM pg_namespace", row -> row.getString(1)));
        Set<String> matched =
                Set.copyOf(queries.query("SELECT DISTINCT pattern FROM @schema@.secret", row -> row.getString(1)));
        Set<ColumnPattern> known = selection.hidden().stream()
                .filter(column -> PostgresClaim.patterns(column, naming).anyMatch(matched::contains))
                .collect(Collectors.toSet());
        return new Inventory(naming, schemas, tables, unobservable, known);
    }
}
