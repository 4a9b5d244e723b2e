package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The SQL for Observer's own tables on which databases differ. The defaults are SQLite's and PostgreSQL's. */
public interface StoreSql {

    StoreSql STANDARD = new StoreSql() {};

    /** The column {@code key} of the tables of messages. */
    default String key() {
        return "key";
    }

    /** The columns that all tables of messages have. */
    default String messageColumns() {
        return "id, " + key() + ", type, body, trace, at";
    }

    default Fragment insertMessage(String table, List<@Nullable Object> values) {
        return new Fragment("INSERT INTO " + table + " (" + messageColumns() + ") VALUES (?, ?, ?, ?, ?, ?)", values);
    }

    /** The INSERT, made to do nothing and count nothing if a row has its values in the columns {@code key}. */
    default Fragment orIgnore(Fragment insert, String key) {
        return Fragment.of(insert, " ON CONFLICT (", key, ") DO NOTHING");
    }

    /** The INSERT, made to set these columns of such a row instead. */
    default Fragment orUpdate(Fragment insert, String key, String... columns) {
        return Fragment.of(
                insert,
                " ON CONFLICT (",
                key,
                ") DO UPDATE SET ",
                Arrays.stream(columns)
                        .map(column -> column + " = excluded." + column)
                        .collect(Collectors.joining(", ")));
    }

    /** Deletes the messages whose {@code seq} and {@code id} a query selects. */
    default int deleteMessages(Connection connection, String table, Fragment selection) throws SQLException {
        return Fragment.of("DELETE FROM ", table, " WHERE (seq, id) IN (", selection, ")")
                .update(connection);
    }

    /** What comes first among the assignments that save a cursor, so that the row is counted even if the cursor is the same. */
    default String countSave() {
        return "";
    }
}
