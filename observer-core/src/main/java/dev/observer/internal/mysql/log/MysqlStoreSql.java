package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.state.StoreSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.stream.Collectors;

/** MySQL's way to write Observer's own tables. */
public final class MysqlStoreSql implements StoreSql {

    @Override
    public String key() {
        return "`key`";
    }

    /** ON DUPLICATE KEY would count the row that it left alone. */
    @Override
    public Fragment orIgnore(Fragment insert, String key) {
        return new Fragment(insert.text().replaceFirst("INSERT", "INSERT IGNORE"), insert.arguments());
    }

    @Override
    public Fragment orUpdate(Fragment insert, String key, String... columns) {
        return Fragment.of(
                insert,
                " ON DUPLICATE KEY UPDATE ",
                Arrays.stream(columns)
                        .map(column -> column + " = VALUES(" + column + ")")
                        .collect(Collectors.joining(", ")));
    }

    /** One by one, since a scan would wait for the rows of every open transaction. */
    @Override
    public int deleteMessages(Connection connection, String table, Fragment selection) throws SQLException {
        return Fragment.batch(
                connection,
                selection.query(
                        connection,
                        row -> Fragment.of("DELETE FROM ", table, " WHERE seq = ", Fragment.value(row.getLong(1)))));
    }

    @Override
    public String countSave() {
        return "saves = saves + 1, ";
    }
}
