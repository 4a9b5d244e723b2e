package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.NestedWrites;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.StatementTarget;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.WatchedTables.Watched;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps the triggers in the database file, which other programs' writes fire, in step with the schema. */
public final class StoredTriggers {

    private final Names names;
    private final StoredTriggerSql text;
    private final WatchedTables tables;

    public StoredTriggers(Names names) {
        this.names = names;
        this.text = new StoredTriggerSql(names);
        this.tables = new WatchedTables(names);
    }

    /** Drops those that this DDL would trip over or break. The commit makes them again. False if there was none. */
    public static boolean makeWayFor(SqlStatement ddl, RawConnection sql, Names names) throws SQLException {
        boolean all = ddl.verb().equals("drop") && (ddl.mentions(names.written()) || ddl.mentions(names.staged()));
        if (!all && !ddl.verb().equals("alter")) {
            return false;
        }
        String target = StatementTarget.of(ddl).orElse("");
        StoredTriggers stored = new StoredTriggers(names);
        List<RawConnection.Values> ours = stored.existing(sql);
        boolean capturing = ours.stream().anyMatch(trigger -> stored.text.captures(trigger.text(2)));
        return drop(
                sql,
                ours.stream()
                        .filter(trigger -> all
                                || (capturing && SqlText.fold(trigger.text(1)).equals(target)))
                        .toList());
    }

    /**
     * The tables whose triggers no longer fit.
     *
     * @param outdated those whose staged changes could be misread
     * @param unwatched those of them that may have been written to without a trace
     */
    public record Stale(Set<String> outdated, Set<String> unwatched) {
        public static final Stale NONE = new Stale(Set.of(), Set.of());
    }

    public Stale stale(RawConnection sql, SqliteCatalog catalog) throws SQLException {
        Map<Integer, List<String>> present = text.byId(catalog);
        Stale stale = new Stale(new TreeSet<>(), new TreeSet<>());
        for (Watched watched : tables.all(sql)) {
            Table table = catalog.table(watched.table());
            if (table == null) {
                continue;
            }
            boolean captured = watched.layout() != null;
            boolean stages = captured && catalog.hasOwn(names.staged());
            List<String> own = present.getOrDefault(watched.id(), List.of());
            if ((captured && (!stages || text.isOvertaken(catalog, watched.id(), table)))
                    || !watched.fingerprint().equals(StoredTriggerSql.fingerprint(own, catalog, table, captured))) {
                stale.outdated().add(watched.table());
                if (!stages || !StoredTriggerSql.captureAllOf(own, table)) {
                    stale.unwatched().add(watched.table());
                }
            }
        }
        return stale;
    }

    /** Makes the triggers fit the present schema. What has been staged must have been read. False if they already did. */
    public boolean reconcile(RawConnection sql, Attachment main, SqliteCatalog catalog, Rules rules, boolean capture)
            throws SQLException {
        boolean changed = createTables(sql, catalog, capture);
        Map<Integer, List<String>> present = text.byId(catalog);
        Map<String, Watched> before = new HashMap<>();
        tables.all(sql).forEach(watched -> before.put(watched.table(), watched));
        int lastId = before.values().stream().mapToInt(Watched::id).max().orElse(0);
        Map<Watched, List<String>> missing = new LinkedHashMap<>();
        Set<Integer> kept = new HashSet<>();
        NestedWrites nested = new NestedWrites(sql, main.schema(), catalog, Set.of());
        for (Table table : catalog.tables().values()) {
            // Our own connection outside the pool writes to the tables of messages.
            if (rules.observes(main.name(table)) && !names.system().holdsMessages(main.name(table))) {
                Watched known = before.get(table.name());
                int id = known != null ? known.id() : ++lastId;
                TableTriggers writer = capture ? new TableTriggers(names, layout -> id, rules, main, table) : null;
                if (writer != null) {
                    // Unqualified, since another program may attach the file under any name.
                    writer.prepareFor(nested.of(table, false), sql, SqlText.quote(table.name()));
                }
                List<String> wanted =
                        writer != null ? text.capturing(sql, id, table, writer) : text.reporting(id, table);
                String fingerprint = StoredTriggerSql.fingerprint(wanted, catalog, table, capture);
                boolean overtaken = capture && text.isOvertaken(catalog, id, table);
                if (known != null
                        && !overtaken
                        && known.fingerprint().equals(fingerprint)
                        && Set.copyOf(wanted).equals(Set.copyOf(present.getOrDefault(id, List.of())))) {
                    kept.add(id);
                } else {
                    missing.put(
                            new Watched(id, table.name(), false, fingerprint, writer == null ? null : writer.layout()),
                            wanted);
                }
            }
        }
        changed |= dropAllBut(sql, kept, before.values());
        for (Map.Entry<Watched, List<String>> table : missing.entrySet()) {
            create(sql, table.getKey(), table.getValue());
            changed = true;
        }
        changed |= !capture && dropTable(sql, catalog, names.staged());
        return changed;
    }

    private boolean dropAllBut(RawConnection sql, Set<Integer> kept, Collection<Watched> all) throws SQLException {
        boolean changed = drop(
                sql,
                existing(sql).stream()
                        .filter(trigger -> !kept.contains(text.idOf(trigger.text(2))))
                        .toList());
        for (Watched watched : all) {
            changed |= !kept.contains(watched.id()) && tables.remove(sql, watched);
        }
        return changed;
    }

    /** Removes all that {@link #reconcile} has stored, the triggers first. False if there was nothing. */
    public boolean remove(RawConnection sql, SqliteCatalog catalog) throws SQLException {
        boolean changed = drop(sql, existing(sql));
        if (catalog.hasOwn(names.written())) {
            tables.removeAll(sql);
        }
        changed |= dropTable(sql, catalog, names.staged());
        changed |= dropTable(sql, catalog, names.written());
        return changed;
    }

    private boolean createTables(RawConnection sql, SqliteCatalog catalog, boolean capture) throws SQLException {
        boolean needsMarks = !catalog.hasOwn(names.written());
        boolean needsStaged = capture && !catalog.hasOwn(names.staged());
        if (needsMarks) {
            tables.create(sql);
        }
        if (needsStaged) {
            sql.run("CREATE TABLE main." + SqlText.quote(names.staged()) + " (" + Names.MARK + ChangeRows.COLUMNS
                    + ")");
        }
        return needsMarks || needsStaged;
    }

    private void create(RawConnection sql, Watched watched, List<String> definitions) throws SQLException {
        tables.add(sql, watched);
        for (String definition : definitions) {
            sql.run(StoredTriggerSql.inMain(definition));
        }
    }

    private static boolean dropTable(RawConnection sql, SqliteCatalog catalog, String table) throws SQLException {
        try {
            if (catalog.hasOwn(table)) {
                sql.run("DROP TABLE " + SqlText.quote("main", table));
            }
        } catch (SQLException failure) {
            // A query of the application's is still being read. The next transaction tries again.
            if (!RawConnection.isBusy(failure)) {
                throw failure;
            }
        }
        return catalog.hasOwn(table);
    }

    private static boolean drop(RawConnection sql, List<RawConnection.Values> triggers) throws SQLException {
        for (RawConnection.Values trigger : triggers) {
            sql.run("DROP TRIGGER " + SqlText.quote("main", trigger.text(0)));
        }
        return !triggers.isEmpty();
    }

    private List<RawConnection.Values> existing(RawConnection sql) throws SQLException {
        return sql.query("SELECT name, tbl_name, sql FROM main.sqlite_master WHERE type = 'trigger'").stream()
                .filter(trigger -> text.isOurs(trigger.text(2)))
                .toList();
    }
}
