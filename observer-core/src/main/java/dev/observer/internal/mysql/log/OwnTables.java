package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.SystemTables;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.OwnSchema;
import dev.observer.internal.state.StoreSql;
import dev.observer.internal.support.ConfigurationException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * The tables of Observer's own database, which lies beside the application's. In SQL, {@code @.} stands for it.
 *
 * <p>The filters for messages look for their tables in the default schema, so that is where events have them.
 */
public final class OwnTables implements OwnSchema {

    /** The same whatever the prefix, so that no relay ever relays another's log. */
    private static final String LOG = "observer_log";

    private static final List<String> LOG_COLUMNS = List.of("tx", "part", "pieces", "transactions");

    /** Those of gh-ost, and then those of pt-online-schema-change, which adds underscores until a name is free. */
    private static final Pattern WORKING_TABLES = Pattern.compile("_.+_(?:gho|ghc|ghk|del|new|old)");

    private static final int LONGEST_NAME = 64;

    private final Naming naming;
    private final String schema;
    private final String lockPrefix;

    public OwnTables(String database, String prefix) {
        this.naming = new Naming(database, true, new SystemTables(prefix, database, WORKING_TABLES));
        this.schema = database + "_" + prefix;
        this.lockPrefix = "observer:" + DigestUtils.md5DigestAsHex(schema.getBytes(StandardCharsets.UTF_8)) + ":";
        if (schema.length() > LONGEST_NAME) {
            throw new ConfigurationException(
                    "Observer's own database would be \"" + schema + "\", which is longer than " + LONGEST_NAME
                            + " characters.",
                    "Choose a shorter observer.prefix.");
        }
    }

    public String schema() {
        return schema;
    }

    public Naming naming() {
        return naming;
    }

    /** As SQL. */
    public String name(String table) {
        return MysqlSyntax.quote(new TableName(schema, table));
    }

    @Override
    public String table(String name) {
        return name(name);
    }

    @Override
    public String table(MessageTable table) {
        return name(naming.system().name(table));
    }

    @Override
    public StoreSql sql() {
        return new MysqlStoreSql();
    }

    public Fragment sql(String text, @Nullable Object... arguments) {
        return new Fragment(text.replace("@.", MysqlSyntax.quote(schema) + "."), Arrays.asList(arguments));
    }

    /** The name of the server's lock that elects the relay. */
    public String relayLock() {
        return lockPrefix + "relay";
    }

    /** The name of the server's lock that a migration holds. */
    String migrationLock() {
        return lockPrefix + "migration";
    }

    /** The name of the lock that the relay holds for as long as the log ends at this transaction. */
    public String headLock(long head) {
        return lockPrefix + head;
    }

    /** The tables of messages, as events name them. */
    public List<TableName> messages() {
        return Arrays.stream(MessageTable.values())
                .map(table ->
                        new TableName(naming.defaultSchema(), naming.system().name(table)))
                .toList();
    }

    /** Where a table that events name really is. */
    public TableName stored(TableName table) {
        return messages().contains(table) ? new TableName(schema, table.table()) : table;
    }

    /** Whether a table is the log of some Observer, and not just its namesake. */
    public static boolean isLog(TableName table, List<String> columns) {
        return table.table().equals(LOG) && columns.containsAll(LOG_COLUMNS);
    }

    /** The databases that the login can see, without those of any Observer. */
    public List<String> applicationSchemas(Connection connection) throws SQLException {
        List<String> schemas = new ArrayList<>();
        for (String other : MysqlCatalog.schemas(connection)) {
            if (!isObservers(connection, other)) {
                schemas.add(other);
            }
        }
        return schemas;
    }

    /** Whether a database is Observer's own, or that of another application's Observer. An empty one may be about to become that. */
    public boolean isObservers(Connection connection, String other) throws SQLException {
        if (!other.endsWith("_" + naming.system().prefix()) || other.equals(naming.defaultSchema())) {
            return false;
        }
        return other.equals(schema)
                || MysqlCatalog.table(connection, new TableName(other, LOG))
                        .filter(table -> isLog(table.name(), table.columnNames()))
                        .isPresent()
                || MysqlCatalog.creationTimes(connection, other).isEmpty();
    }

    static <T> T only(List<T> rows) throws SQLException {
        if (rows.isEmpty()) {
            throw new SQLException(
                    "A table of Observer's database has lost its row. Drop that database, and it will be made anew.");
        }
        return rows.get(0);
    }
}
