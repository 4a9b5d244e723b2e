package dev.observer.internal.mysql.log;

import dev.observer.internal.server.LeaseSql;
import dev.observer.internal.server.TableLeases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** An upsert does not say whether it took effect, so a query follows it. */
public final class MysqlLeaseSql implements LeaseSql<Connection> {

    /** Whichever order the server assigns in, both conditions hold or neither does. */
    private static final String LEASE = """
            INSERT INTO @.lease VALUES (?, ?, utc_timestamp(6) + INTERVAL 6 SECOND) ON DUPLICATE KEY UPDATE
              owner = if(expires < utc_timestamp(6), ?, owner),
              expires = if(owner = ?, utc_timestamp(6) + INTERVAL 6 SECOND, expires)""";

    private final OwnTables tables;
    private final String owner = TableLeases.newOwner();

    public MysqlLeaseSql(OwnTables tables) {
        this.tables = tables;
    }

    @Override
    public boolean renew(Connection connection, String name) throws SQLException {
        return take(connection, name);
    }

    @Override
    public boolean take(Connection connection, String name) throws SQLException {
        tables.sql(LEASE, name, owner, owner, owner).update(connection);
        return !tables.sql("SELECT 1 FROM @.lease WHERE name = ? AND owner = ?", name, owner)
                .query(connection, row -> true)
                .isEmpty();
    }

    @Override
    public void release(Connection connection, String name) throws SQLException {
        tables.sql("DELETE FROM @.lease WHERE name = ? AND owner = ?", name, owner)
                .update(connection);
    }

    @Override
    public List<Map.Entry<String, String>> held(Connection connection) throws SQLException {
        return tables.sql("SELECT name, owner FROM @.lease WHERE expires >= utc_timestamp(6)")
                .query(connection, row -> Map.entry(row.getString(1), row.getString(2)));
    }
}
