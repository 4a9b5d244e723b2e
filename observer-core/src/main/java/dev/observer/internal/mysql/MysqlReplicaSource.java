package dev.observer.internal.mysql;

import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.value.MariadbTypes;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** MySQL as the database that a replica pushes from. */
final class MysqlReplicaSource implements ReplicaSourceDialect {

    /** It is never a target, so no target's location can be this. */
    @Override
    public String location(Connection connection) throws SQLException {
        return "mysql:" + Server.of(connection).identity() + "/" + MysqlQueries.currentDatabase(connection);
    }

    @Override
    public Optional<TableName> find(Connection connection, TableName name) throws SQLException {
        return new Fragment(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND lower(table_name) = lower(?)",
                        List.of(name.schema(), name.table()))
                .query(connection, row -> new TableName(name.schema(), row.getString(1))).stream()
                        .max(Comparator.comparing(name::equals));
    }

    /** Its JSON comes as text. */
    @Override
    public Optional<String> json(Connection connection, byte[] bytes) {
        return Optional.empty();
    }

    @Override
    public Set<TableName> tablesWithTextOfBytes(Connection connection, List<TableName> tables) throws SQLException {
        Set<TableName> found = new HashSet<>();
        for (String schema : tables.stream().map(TableName::schema).distinct().toList()) {
            MysqlCatalog.tables(connection, schema, null).stream()
                    .filter(table -> table.types().values().stream().anyMatch(MariadbTypes::hasText))
                    .forEach(table -> found.add(table.name()));
        }
        return found;
    }
}
