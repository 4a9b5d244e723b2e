package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.NestedWrites;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UserTrigger;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RecursiveTriggers;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection's triggers in step with the schema, and knows what they were built from.
 *
 * <p>A rollback takes triggers back too. So each state of them has a number, which is kept in the TEMP database's
 * header: that is rolled back along with them, and unlike a row it leaves {@code changes()} alone.
 */
public final class TriggerInstaller {

    private static final String MARK = "PRAGMA temp.application_id";
    private static final AtomicInteger STATES = new AtomicInteger();

    private final RawConnection sql;
    private final Names names;
    private final LayoutIds layouts;
    private final ConnectionCatalog databases;
    private final TempLog log;
    private final RecursiveTriggers recursion;
    private final TempTriggers triggers;
    private final boolean joinsLog;
    private final Map<Integer, Map<Attachment, Built>> history = new HashMap<>();
    private int state;
    private boolean settled;

    private boolean invalidated;

    /** What one attachment's triggers were built from, and the tables of copies that their probes use. */
    private record Built(
            SqliteCatalog catalog,
            Rules rules,
            Set<UserTrigger> tempTriggers,
            boolean probing,
            List<String> replacedRows) {}

    public TriggerInstaller(
            RawConnection sql,
            Names names,
            LayoutIds layouts,
            ConnectionCatalog databases,
            TempLog log,
            RecursiveTriggers recursion,
            boolean joinsLog) {
        this.joinsLog = joinsLog;
        this.sql = sql;
        this.names = names;
        this.layouts = layouts;
        this.databases = databases;
        this.log = log;
        this.recursion = recursion;
        this.triggers = new TempTriggers(sql, names);
    }

    public boolean wasEverInstalled() {
        return !history.isEmpty();
    }

    /** The present state's number. Later states have higher ones, and 0 means that not even the log exists. */
    public int state() {
        return state;
    }

    /** Whether the state is a committed one, which no rollback can take back. */
    public boolean isSettled() {
        return settled;
    }

    /** Finds out which state holds, since a rollback may have changed it. */
    public void refresh() throws SQLException {
        if (settled) {
            return;
        }
        // Prepared anew: after a change of temp_store, a kept statement would read the closed database and crash the
        // JVM.
        int mark = (int) sql.query(MARK).get(0).number(0);
        state = history.containsKey(mark) ? mark : 0;
    }

    /** Something may have wiped the TEMP database. */
    public void invalidate() {
        settled = false;
        invalidated = true;
    }

    /** After a commit there is no way back to earlier states. */
    public void committed(boolean mayHaveRolledBack) throws SQLException {
        if (mayHaveRolledBack) {
            refresh();
        }
        settled = state != 0 && !invalidated;
        invalidated = false;
        if (history.size() > 1 && state != 0) {
            history.keySet().retainAll(Set.of(state));
        }
    }

    @Nullable
    public SqliteCatalog catalog(Attachment attachment) {
        Built built = current().get(attachment);
        return built == null ? null : built.catalog();
    }

    /** Builds the triggers for these schemas, unless they are up to date. With {@code newState}, the number moves anyway. */
    @SuppressWarnings("ReferenceEquality")
    public void install(Map<Attachment, SqliteCatalog> catalogs, Rules rules, boolean newState) throws SQLException {
        Set<UserTrigger> temp = databases.tempTriggers();
        boolean hasTriggers = !temp.isEmpty();
        for (Attachment attachment : databases.attachments()) {
            SqliteCatalog catalog = catalogs.containsKey(attachment) ? catalogs.get(attachment) : catalog(attachment);
            hasTriggers |= catalog != null && !catalog.triggers().isEmpty();
        }
        boolean probing = hasTriggers && !recursion.isOnAnyway();
        recursion.force(!hasTriggers);
        boolean upToDate = !newState;
        for (Map.Entry<Attachment, SqliteCatalog> wanted : catalogs.entrySet()) {
            Built built = current().get(wanted.getKey());
            upToDate &= built != null
                    && built.catalog() == wanted.getValue()
                    && built.rules() == rules
                    && built.probing() == probing
                    && built.tempTriggers().equals(temp);
        }
        if (!upToDate) {
            rebuild(catalogs, rules, probing, newState);
        }
    }

    /**
     * Whether the triggers would do for this schema, but for which tables are observed. Rebuilding them can then wait.
     */
    @SuppressWarnings("ReferenceEquality")
    public boolean differsOnlyInTables(Attachment attachment, SqliteCatalog catalog, Rules rules) {
        Built built = current().get(attachment);
        return built == null
                ? state == 0
                : built.catalog() == catalog
                        && built.rules() != rules
                        && built.rules().differsOnlyInTables(rules)
                        && built.tempTriggers().equals(databases.tempTriggers());
    }

    public boolean hasTriggers(Attachment attachment, Table table) {
        Built built = current().get(attachment);
        return built != null && built.rules().observes(attachment.name(table));
    }

    private void rebuild(Map<Attachment, SqliteCatalog> catalogs, Rules rules, boolean probing, boolean newState)
            throws SQLException {
        boolean first = state == 0;
        if (first) {
            log.create();
        }
        Map<Attachment, Built> next = new HashMap<>(current());
        next.keySet().retainAll(databases.attachments());
        Map<String, String> wanted = new LinkedHashMap<>();
        for (Map.Entry<Attachment, SqliteCatalog> schema : catalogs.entrySet()) {
            next.put(schema.getKey(), build(schema.getKey(), schema.getValue(), rules, probing, wanted));
        }
        List<String> kept = next.keySet().stream()
                .filter(attachment -> !catalogs.containsKey(attachment))
                .map(each -> names.triggers(each.id()))
                .toList();
        boolean changed = triggers.reconcile(name -> kept.stream().noneMatch(name::startsWith), wanted);
        if (changed || first || newState) {
            enter(next);
        } else {
            // Writing the mark would abort some of the connection's running queries.
            history.put(state, next);
        }
    }

    private Built build(
            Attachment attachment, SqliteCatalog catalog, Rules rules, boolean probing, Map<String, String> wanted)
            throws SQLException {
        List<UserTrigger> theirs = Stream.concat(catalog.triggers().stream(), databases.tempTriggers().stream())
                .toList();
        // A statement's OR REPLACE also holds for all that its triggers write.
        boolean triggersReplace = !rules.replaced().isEmpty() || theirs.stream().anyMatch(UserTrigger::replaces);
        List<String> replacedRows = new ArrayList<>();
        NestedWrites nested = new NestedWrites(sql, attachment.schema(), catalog, databases.tempTriggers());
        for (Table table : catalog.tables().values()) {
            if (rules.observes(attachment.name(table))) {
                String name = SqlText.fold(table.name());
                boolean replaced = rules.replaced().contains(name)
                        || (triggersReplace
                                && theirs.stream()
                                        .anyMatch(trigger -> trigger.writes().contains(name)))
                        || new SqlStatement(table.sql(), SqliteSyntax.SYNTAX).mentions("replace");
                TableTriggers writer = new TableTriggers(names, layouts::idOf, rules, attachment, table);
                writer.prepareFor(nested.of(table, replaced), sql, SqlText.quote(attachment.schema(), table.name()));
                ReplaceProbe probe = probing && replaced ? writer.probe(sql) : null;
                if (probe != null) {
                    sql.run(probe.createReplacedRows());
                    replacedRows.add(probe.replacedRows());
                }
                wanted.putAll(writer.definitions(probe));
            }
        }
        wanted.putAll(StoredTriggerSql.companions(names, attachment, catalog, joinsLog && attachment.isMain()));
        return new Built(catalog, rules, databases.tempTriggers(), probing, replacedRows);
    }

    /** Empties the probes' tables of copies. */
    public void clearReplacedRows(Attachment attachment) throws SQLException {
        Built built = current().get(attachment);
        for (String replacedRows : built == null ? List.<String>of() : built.replacedRows()) {
            if (sql.number("SELECT EXISTS (SELECT 1 FROM temp." + replacedRows + ")") != 0) {
                sql.run("DELETE FROM temp." + replacedRows);
            }
        }
    }

    /**
     * Makes way for ALTER TABLE, which refuses to break a trigger and fails on any that is broken. Ours go from that
     * table, and from the attachments that are not locked and so may have changed.
     */
    public void makeWayForAlter(String table, Collection<Attachment> locked) throws SQLException {
        List<String> current =
                locked.stream().map(each -> names.triggers(each.id())).toList();
        remove(trigger -> trigger.table().equals(table) || current.stream().noneMatch(trigger.name()::startsWith));
    }

    /** Drops these triggers. The next {@link #install} looks at every table again. */
    public void remove(Predicate<TempTriggers.Existing> which) throws SQLException {
        refresh();
        if (state != 0) {
            triggers.drop(triggers.existing().stream()
                    .filter(which)
                    .map(TempTriggers.Existing::name)
                    .toList());
            enter(Map.of());
        }
    }

    /** Leaves the connection as it was before the first {@link #install}. */
    public void uninstall() throws SQLException {
        recursion.force(false);
        remove(trigger -> true);
        if (state != 0) {
            sql.run(MARK + " = 0");
            history.clear();
            state = 0;
            for (RawConnection.Values table : sql.query("SELECT name FROM sqlite_temp_master WHERE type = 'table'")) {
                if (names.isOurs(table.text(0))) {
                    sql.run("DROP TABLE temp." + table.text(0));
                }
            }
        }
    }

    private void enter(Map<Attachment, Built> next) throws SQLException {
        settled = false;
        int number = STATES.incrementAndGet();
        sql.run(MARK + " = " + number);
        history.put(number, next);
        state = number;
    }

    private Map<Attachment, Built> current() {
        return history.getOrDefault(state, Map.of());
    }
}
