package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Creates and drops our triggers on one connection, going by what is really there. */
public final class TempTriggers {

    private final RawConnection sql;
    private final Names names;

    TempTriggers(RawConnection sql, Names names) {
        this.sql = sql;
        this.names = names;
    }

    /** One of ours; {@code table} is in lower case. */
    public record Existing(String name, String table, String definition) {}

    List<Existing> existing() throws SQLException {
        return sql.query("SELECT name, tbl_name, sql FROM sqlite_temp_master WHERE type = 'trigger'").stream()
                .filter(trigger -> names.isOurs(trigger.text(0)))
                .map(trigger -> new Existing(
                        trigger.text(0),
                        SqlText.fold(trigger.text(1)),
                        trigger.text(2).substring("CREATE TRIGGER ".length())))
                .toList();
    }

    /** Makes the triggers whose names are in scope equal to the wanted ones. False if they already were. */
    boolean reconcile(Predicate<String> inScope, Map<String, String> wanted) throws SQLException {
        Map<String, String> missing = new LinkedHashMap<>(wanted);
        List<String> surplus = new ArrayList<>();
        for (Existing trigger : existing()) {
            if (!missing.remove(trigger.name(), trigger.definition()) && inScope.test(trigger.name())) {
                surplus.add(trigger.name());
            }
        }
        drop(surplus);
        for (String definition : missing.values()) {
            sql.run("CREATE TEMP TRIGGER " + definition);
        }
        return !surplus.isEmpty() || !missing.isEmpty();
    }

    void drop(List<String> triggers) throws SQLException {
        if (triggers.isEmpty()) {
            return;
        }
        for (String name : triggers) {
            sql.run("DROP TRIGGER IF EXISTS temp." + SqlText.quote(name));
        }
        List<String> orphans = existing().stream()
                .map(Existing::name)
                .filter(Set.copyOf(triggers)::contains)
                .toList();
        if (!orphans.isEmpty()) {
            deleteOrphans(orphans);
        }
    }

    // SQLite does not load a trigger whose table has gone, so it cannot be dropped; yet it breaks every later rename.
    private void deleteOrphans(List<String> orphans) throws SQLException {
        boolean wasWritable = sql.query("PRAGMA writable_schema").get(0).number(0) != 0;
        sql.run("PRAGMA writable_schema = ON");
        Cleanup.run(
                () -> {
                    for (String name : orphans) {
                        sql.read(
                                "DELETE FROM sqlite_temp_master WHERE type = 'trigger' AND name = ?",
                                statement -> {},
                                name);
                    }
                },
                () -> sql.run("PRAGMA writable_schema = " + (wasWritable ? "ON" : "RESET")));
    }
}
