package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * When SQLite renames or drops any column, it also rewrites each string in double quotes, in every definition of the file.
 * This puts the application's definitions back. They mean the same either way.
 */
final class QuotedStrings {

    private static final List<String> CATALOGS = List.of("main.sqlite_master", "temp.sqlite_master");

    private QuotedStrings() {}

    private record Definition(String catalog, long rowId) {}

    /** The caller holds the write lock. */
    static void keepDuring(RawConnection sql, SqlAction alterations) throws SQLException {
        Map<Definition, String> rewritten = definitions(sql);
        alterations.run();
        Map<Definition, String> after = definitions(sql);
        rewritten
                .entrySet()
                .removeIf(before -> !differInQuotes(before.getValue(), after.getOrDefault(before.getKey(), "")));
        if (rewritten.isEmpty()) {
            return;
        }
        sql.run("PRAGMA writable_schema = ON");
        Cleanup.run(
                () -> {
                    for (Map.Entry<Definition, String> before : rewritten.entrySet()) {
                        Fragment.of(
                                        "UPDATE " + before.getKey().catalog() + " SET sql = ",
                                        Fragment.value(before.getValue()),
                                        " WHERE rowid = ",
                                        Fragment.value(before.getKey().rowId()))
                                .update(sql.connection());
                    }
                },
                () -> sql.run("PRAGMA writable_schema = RESET"));
    }

    private static Map<Definition, String> definitions(RawConnection sql) throws SQLException {
        Map<Definition, String> definitions = new HashMap<>();
        for (String catalog : CATALOGS) {
            sql.query("SELECT rowid, sql FROM " + catalog + " WHERE sql NOT NULL")
                    .forEach(row -> definitions.put(new Definition(catalog, row.number(0)), row.text(1)));
        }
        return definitions;
    }

    private static boolean differInQuotes(String before, String after) {
        return !before.equals(after) && before.replaceAll("[\"' ]", "").equals(after.replaceAll("[\"' ]", ""));
    }
}
