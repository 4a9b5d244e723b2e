package dev.observer.internal.sqlite.change;

import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UserTrigger;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the constructs under which SQLite shows triggers its changes out of order, or not at all. */
public final class SchemaWarnings {

    private SchemaWarnings() {}

    public static List<String> find(RawConnection sql, Attachment attachment, SqliteCatalog catalog, Rules rules)
            throws SQLException {
        Map<Table, String> found = new LinkedHashMap<>();
        for (UserTrigger trigger : catalog.triggers()) {
            Table table = catalog.table(trigger.table());
            if (table != null && trigger.early() && trigger.writes().contains(trigger.table())) {
                found.put(
                        table,
                        "the BEFORE trigger \"" + trigger.name()
                                + "\" writes to its own table. Make it an AFTER trigger");
            }
        }
        for (Table child : catalog.tables().values()) {
            for (RawConnection.Values key : sql.query("PRAGMA " + SqlText.quote(attachment.schema())
                    + ".foreign_key_list(" + SqlText.quote(child.name()) + ")")) {
                Table parent = catalog.table(key.text(2));
                if (parent == null) {
                    continue;
                }
                if (parent.equals(child) && acts(key.text(5))) {
                    found.put(
                            parent,
                            "it refers to itself with ON UPDATE " + key.text(5)
                                    + ". Do not change the key of a row that refers to itself");
                } else if (acts(key.text(5)) || acts(key.text(6))) {
                    meddler(catalog, child, parent)
                            .ifPresent(
                                    trigger -> found.put(
                                            parent,
                                            "a cascade reaches the trigger \"" + trigger.name()
                                                    + "\", which writes back to it or raises FAIL. Keep that trigger away from a row that is being changed"));
                }
            }
        }
        return found.entrySet().stream()
                .filter(warning -> rules.observes(attachment.name(warning.getKey())))
                .map(warning -> "Events of table \"" + warning.getKey().name()
                        + "\" can be out of order or inexact, because " + warning.getValue() + ".")
                .toList();
    }

    private static Optional<UserTrigger> meddler(SqliteCatalog catalog, Table child, Table parent) {
        return catalog.triggers().stream()
                .filter(trigger -> trigger.table().equals(SqlText.fold(child.name())))
                .filter(trigger -> trigger.raisesFail()
                        || (!child.equals(parent) && trigger.writes().contains(SqlText.fold(parent.name()))))
                .findFirst();
    }

    private static boolean acts(String action) {
        return action.equals("CASCADE") || action.startsWith("SET");
    }
}
