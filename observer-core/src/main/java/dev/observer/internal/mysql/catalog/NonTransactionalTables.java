package dev.observer.internal.mysql.catalog;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/**
 * The names of the tables that a statement with a context must not write to. Where MySQL enforces GTID consistency, it refuses
 * a write to a MyISAM or MEMORY table after one to InnoDB, such as the context's.
 */
public final class NonTransactionalTables {

    private volatile Set<String> names = Set.of();

    public void refresh(Connection connection, Server server) throws SQLException {
        names = !server.enforcesGtidConsistency()
                ? Set.of()
                : Set.copyOf(Fragment.of("""
                        SELECT table_name FROM information_schema.tables WHERE engine <> 'InnoDB'
                        AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')""").query(connection, row -> SqlText.fold(row.getString(1))));
    }

    public boolean areNamedBy(SqlStatement statement) {
        return names.stream().anyMatch(name -> statement.mentions(name) || statement.calls(name));
    }
}
