package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** What a replica needs of the kind of database that it pushes from. */
public interface ReplicaSourceDialect {

    /** Equal for two connections to the very same database. */
    String location(Connection connection) throws SQLException;

    /** The table of this name, or else of this name in another case. */
    Optional<TableName> find(Connection connection, TableName name) throws SQLException;

    /** The text of bytes that are this database's binary form of JSON. */
    Optional<String> json(Connection connection, byte[] bytes) throws SQLException;
}
