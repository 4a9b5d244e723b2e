package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.server.LeaseSql;
import dev.observer.internal.server.TableLeases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** An upsert does not say whether it took effect, so a query follows it. */
public final class MysqlLeaseSql implements LeaseSql<Connection> {

    /** Whichever order the server assigns in, both conditions hold or neither does. */
    private static final String KEEP_OR_TAKE = """
            ON DUPLICATE KEY UPDATE
              owner = if(expires < utc_timestamp(6), ?, owner),
              expires = if(owner = ?, utc_timestamp(6) + INTERVAL 6 SECOND, expires)""";

    private final OwnTables tables;
    private final String owner = TableLeases.newOwner();

    public MysqlLeaseSql(OwnTables tables) {
        this.tables = tables;
    }

    @Override
    public List<String> renew(Connection connection, List<String> names) throws SQLException {
        List<Fragment> rows = names.stream()
                .map(name -> tables.sql("(?, ?, utc_timestamp(6) + INTERVAL 6 SECOND)", name, owner))
                .toList();
        Fragment.of(
                        tables.sql("INSERT INTO @.lease VALUES "),
                        Fragment.join(", ", rows),
                        " ",
                        tables.sql(KEEP_OR_TAKE, owner, owner))
                .update(connection);
        return Fragment.of(
                        tables.sql("SELECT name FROM @.lease WHERE owner = ? AND name IN (", owner),
                        Fragment.join(", ", names.stream().map(Fragment::value).toList()),
                        ")")
                .query(connection, row -> row.getString(1));
    }

    @Override
    public boolean take(Connection connection, String name) throws SQLException {
        return !renew(connection, List.of(name)).isEmpty();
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
