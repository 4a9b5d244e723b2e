package dev.observer.internal.mysql;

import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.log.Claims;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.log.StoredDefinitions;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Reads what a selection is checked against, and warns of the observed tables that will have gaps. */
final class MysqlInventory {

    private static final Log LOG = LogFactory.getLog(MysqlInventory.class);

    private MysqlInventory() {}

    static Inventory read(Connection connection, OwnTables own, Selection selection) throws SQLException {
        Naming naming = own.naming();
        Map<TableName, List<String>> tables = new HashMap<>();
        Map<TableName, String> unobservable = new HashMap<>();
        List<String> schemas = own.applicationSchemas(connection);

        for (String schema : schemas) {
            if (!schema.equals(naming.defaultSchema()) && !Claims.wantsSchema(selection, schema, naming)) {
                continue;
            }
            for (CatalogTable table : MysqlCatalog.tables(connection, schema, null)) {
                if (own.messages().contains(table.name())) {
                    requireUnobserved(table.name(), selection);
                }
                String obstacle = table.obstacle();
                if (obstacle == null) {
                    tables.put(table.name(), table.columnNames());
                } else {
                    unobservable.put(table.name(), obstacle);
                }
                if (obstacle != null && table.isTable() && selection.observes(table.name(), naming)) {
                    LOG.warn("Each write to " + table.name() + " gives ChangesMissed instead of its rows, because "
                            + obstacle + ". Change that, or add the table to observer.exclude-tables.");
                }
            }
        }
        List<String> matched = new StoredDefinitions(own).matchedExclusions(connection);
        Set<ColumnPattern> known = selection.hidden().stream()
                .filter(exclusion -> matched.contains(exclusion.toString()))
                .collect(Collectors.toSet());
        return new Inventory(naming, Set.copyOf(schemas), tables, unobservable, known);
    }

    /** Events have Observer's table of that name in this database, so the two could not be told apart. */
    private static void requireUnobserved(TableName table, Selection selection) {
        Naming plain = new Naming(table.schema(), true);
        if (!TablePattern.anyMatches(selection.excluded(), table, plain)
                && selection.wanted().stream()
                        .anyMatch(filter -> !filter.wantsMessages() && filter.wants(table, plain))) {
            throw new ConfigurationException(
                    "Table " + table
                            + " cannot be observed, because one of Observer's tables of messages has that name.",
                    "Rename it, add it to observer.exclude-tables, or choose another observer.prefix.");
        }
    }
}
