package dev.observer.internal.replica.connection;

import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;

/** Reads how far a database has been migrated. */
public final class FlywayVersions {
    private FlywayVersions() {}

    /** The highest version that was applied; or empty if the database has no such history table. */
    public static String of(Connection connection, ReplicaSourceDialect dialect, TableName history)
            throws SQLException {
        TableName table = history.table().isEmpty()
                ? null
                : dialect.find(connection, history).orElse(null);
        if (table == null) {
            return "";
        }
        return Fragment.of("SELECT version FROM ", Target.quote(table), " WHERE success AND version IS NOT NULL")
                .query(connection, row -> row.getString(1))
                .stream()
                .max((left, right) -> Arrays.compare(parts(left), parts(right)))
                .orElse("none");
    }

    private static BigInteger[] parts(String version) {
        return Arrays.stream(version.split("\\D+"))
                .filter(part -> !part.isEmpty())
                .map(BigInteger::new)
                .toArray(BigInteger[]::new);
    }
}
