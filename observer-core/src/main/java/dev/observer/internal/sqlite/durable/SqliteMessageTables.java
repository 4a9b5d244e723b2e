package dev.observer.internal.sqlite.durable;

import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.sql.SqlText;
import java.util.List;

/** The stored format of messages, version 1. They are ordinary tables, so that they get triggers. */
public final class SqliteMessageTables {
    private static final String COLUMNS =
            "seq INTEGER PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, trace TEXT NOT NULL, at INTEGER NOT NULL, ";

    private SqliteMessageTables() {}

    public static String name(String prefix, MessageTable table) {
        return SqlText.quote("main", table.name(prefix));
    }

    // The body comes last, so that reading the other columns does not have to pass a large one.
    public static List<String> definitions(String prefix) {
        return List.of(
                table(prefix, MessageTable.OUTBOX, "key TEXT"),
                index(prefix, MessageTable.OUTBOX, "at"),
                table(prefix, MessageTable.LATEST, "key TEXT NOT NULL UNIQUE"),
                table(
                        prefix,
                        MessageTable.INBOX,
                        "key TEXT NOT NULL UNIQUE, state TEXT NOT NULL DEFAULT 'PENDING' CHECK (state IN ('PENDING', 'COMPLETED', 'FAILED')), attempts INTEGER NOT NULL DEFAULT 0, due_at INTEGER NOT NULL DEFAULT 0, error TEXT"),
                index(prefix, MessageTable.INBOX, "state, due_at"));
    }

    private static String table(String prefix, MessageTable table, String more) {
        return "CREATE TABLE IF NOT EXISTS " + name(prefix, table) + " (" + COLUMNS + more + ", body TEXT NOT NULL)";
    }

    private static String index(String prefix, MessageTable table, String columns) {
        return "CREATE INDEX IF NOT EXISTS " + SqlText.quote("main", table.name(prefix) + "_order") + " ON "
                + SqlText.quote(table.name(prefix)) + " (" + columns + ")";
    }
}
