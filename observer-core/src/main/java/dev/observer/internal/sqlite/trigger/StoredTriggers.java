package dev.observer.internal.sqlite.trigger;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.Fields;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Catalog;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.StatementTarget;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.DigestUtils;

/**
 * The triggers in the database file, which other programs' writes fire. To report, they name no column and only mark
 * their table as written. To capture, they stage each change, and mark the table where a REPLACE has deleted rows unseen.
 *
 * <p>Each table that has them has a row in the table of marks, with a fingerprint of what they were built from.
 */
public final class StoredTriggers {

    private static final String CREATE = "CREATE TRIGGER ";
    private static final List<Operation> OPERATIONS = List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);

    private final Names names;
    private final String marks;
    private final String staged;

    /** A row of the table of marks. Only a table that is captured has a layout. */
    private record Watched(
            int id,
            String table,
            boolean written,
            String fingerprint,
            @Nullable Layout layout) {}

    public StoredTriggers(Names names) {
        this.names = names;
        this.marks = SqlText.quote(names.written());
        this.staged = SqlText.quote(names.staged());
    }

    /**
     * The TEMP triggers of a connection of ours. Where it logs its writes itself they keep the stored triggers from
     * writing. Otherwise they count what those write, which must stay out of the application's counts.
     */
    static Map<String, String> companions(Names names, Attachment attachment, Catalog catalog, boolean logsItself) {
        Map<String, String> triggers = new TreeMap<>();
        Map.of("update", names.written(), "insert", names.staged()).forEach((event, table) -> {
            if (catalog.hasOwn(table)) {
                String name = names.triggers(attachment.id()) + "stored_" + event;
                triggers.put(
                        name,
                        name + (logsItself ? " BEFORE " : " AFTER ") + event + " ON "
                                + SqlText.quote(attachment.schema(), table) + " BEGIN "
                                + (logsItself ? "SELECT RAISE(IGNORE);" : TempLog.tallyOne(names)) + " END");
            }
        });
        return triggers;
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
        boolean capturing = ours.stream().anyMatch(trigger -> trigger.text(2).contains(stored.staged));
        return drop(
                sql,
                ours.stream()
                        .filter(trigger -> all
                                || (capturing && SqlText.fold(trigger.text(1)).equals(target)))
                        .toList());
    }

    /** Whether another program has written since the last {@link #clear}. The schema must be the present one. */
    public boolean hasWrites(RawConnection sql, Catalog catalog) throws SQLException {
        return (catalog.hasOwn(names.written())
                        && sql.number("SELECT EXISTS (SELECT 1 FROM main." + marks + " WHERE written)") != 0)
                || (catalog.hasOwn(names.staged())
                        && sql.number("SELECT EXISTS (SELECT 1 FROM main." + staged + ")") != 0);
    }

    /** The tables whose triggers someone has dropped or outdated. */
    public Set<String> stale(RawConnection sql, Catalog catalog) throws SQLException {
        Map<Integer, List<String>> present = byId(catalog);
        Set<String> stale = new TreeSet<>();
        for (Watched watched : watched(sql)) {
            Table table = catalog.table(watched.table());
            boolean captured = watched.layout() != null;
            if (table != null
                    && ((captured && !catalog.hasOwn(names.staged()))
                            || !watched.fingerprint()
                                    .equals(fingerprint(
                                            present.getOrDefault(watched.id(), List.of()),
                                            catalog,
                                            table,
                                            captured)))) {
                stale.add(watched.table());
            }
        }
        return stale;
    }

    /** Hands on the staged changes and the marks. Those of a stale table could be misread, and give way to a gap. */
    public void read(RawConnection sql, boolean hasStaged, Set<String> stale, EntryCollector collector)
            throws SQLException {
        List<Watched> all = watched(sql);
        Map<Integer, Layout> layouts = new HashMap<>();
        for (Watched watched : all) {
            if (watched.layout() != null && !stale.contains(watched.table())) {
                layouts.put(watched.id(), watched.layout());
            }
        }
        if (hasStaged) {
            sql.read("SELECT " + ChangeRows.SELECTED + " FROM main." + staged + " ORDER BY rowid", statement -> {
                ChangeRows rows = new ChangeRows(sql, statement);
                do {
                    // The rest of a change that is passed over has the tag 0, which names no layout.
                    int tag = rows.tag();
                    Layout layout = layouts.get(ChangeRows.layoutOf(tag));
                    if (layout != null) {
                        rows.read(tag, layout, Map.of(), collector);
                    }
                } while (rows.next());
            });
        }
        for (boolean captured : List.of(false, true)) {
            collector.gap(
                    all.stream()
                            .filter(watched -> watched.written()
                                    && (watched.layout() != null) == captured
                                    && !stale.contains(watched.table()))
                            .map(watched -> name(watched.table()))
                            .toList(),
                    Entry.Gap.OTHER_WRITER
                            + (captured
                                    ? " has deleted rows by REPLACE, which fires no trigger"
                                    : " has written to the table"));
        }
        gapOfStale(stale.stream().map(StoredTriggers::name).toList(), collector);
    }

    public static void gapOfStale(List<TableName> tables, EntryCollector collector) {
        collector.gap(
                tables, Entry.Gap.OTHER_WRITER + " has dropped or outdated the triggers that watch for its writes");
    }

    public void clear(RawConnection sql, boolean hasStaged) throws SQLException {
        // Our own connections ignore an UPDATE of this table.
        sql.write("REPLACE INTO main." + marks + " SELECT id, name, 0, 0, fingerprint, layout FROM main." + marks
                + " WHERE written");
        if (hasStaged) {
            sql.write("DELETE FROM main." + staged);
        }
    }

    /**
     * Makes the triggers fit the present schema. What has been staged must have been read. False if they already did.
     *
     * @param afterDdl whether the application may have made one of its triggers anew, which would now fire before ours
     */
    public boolean reconcile(
            RawConnection sql, Attachment main, Catalog catalog, Rules rules, boolean capture, boolean afterDdl)
            throws SQLException {
        boolean changed = createTables(sql, catalog, capture);
        Map<Integer, List<String>> present = byId(catalog);
        Map<String, Watched> before = new HashMap<>();
        watched(sql).forEach(watched -> before.put(watched.table(), watched));
        int lastId = before.values().stream().mapToInt(Watched::id).max().orElse(0);
        Map<Watched, List<String>> missing = new LinkedHashMap<>();
        Set<Integer> kept = new HashSet<>();
        for (Table table : catalog.tables().values()) {
            // Our own connection outside the pool writes to the tables of messages.
            if (rules.observes(main.name(table)) && !names.system().holdsMessages(main.name(table))) {
                Watched known = before.get(table.name());
                int id = known != null ? known.id() : ++lastId;
                TableTriggers writer = capture ? new TableTriggers(names, layout -> id, rules, main, table) : null;
                List<String> wanted = writer != null ? capturing(sql, id, table, writer) : reporting(id, table);
                String fingerprint = fingerprint(wanted, catalog, table, capture);
                boolean overtaken = capture && afterDdl && hasUserTriggers(catalog, table);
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

    private static boolean hasUserTriggers(Catalog catalog, Table table) {
        return catalog.triggers().stream().anyMatch(theirs -> theirs.table().equals(SqlText.fold(table.name())));
    }

    private boolean dropAllBut(RawConnection sql, Set<Integer> kept, Collection<Watched> all) throws SQLException {
        boolean changed = drop(
                sql,
                existing(sql).stream()
                        .filter(trigger -> !kept.contains(idOf(trigger.text(2))))
                        .toList());
        for (Watched watched : all) {
            changed |= !kept.contains(watched.id())
                    && sql.write("DELETE FROM main." + marks + " WHERE id = ?", watched.id()) > 0;
        }
        return changed;
    }

    /** Removes all that {@link #reconcile} has stored, the triggers first. False if there was nothing. */
    public boolean remove(RawConnection sql, Catalog catalog) throws SQLException {
        boolean changed = drop(sql, existing(sql));
        if (catalog.hasOwn(names.written())) {
            sql.write("DELETE FROM main." + marks);
        }
        changed |= dropTable(sql, catalog, names.staged());
        changed |= dropTable(sql, catalog, names.written());
        return changed;
    }

    private boolean createTables(RawConnection sql, Catalog catalog, boolean capture) throws SQLException {
        boolean needsMarks = !catalog.hasOwn(names.written());
        boolean needsStaged = capture && !catalog.hasOwn(names.staged());
        if (needsMarks) {
            sql.run("CREATE TABLE main." + marks + " (" + Names.MARK
                    + "id INTEGER PRIMARY KEY, name TEXT NOT NULL, written INTEGER NOT NULL,"
                    + " suspect INTEGER NOT NULL, fingerprint TEXT NOT NULL, layout BLOB)");
            sql.run("CREATE INDEX " + SqlText.quote("main", names.written() + "_due") + " ON " + marks + " ("
                    + Names.MARK + "id) WHERE written");
        }
        if (needsStaged) {
            sql.run("CREATE TABLE main." + staged + " (" + Names.MARK + ChangeRows.COLUMNS + ")");
        }
        return needsMarks || needsStaged;
    }

    private void create(RawConnection sql, Watched watched, List<String> definitions) throws SQLException {
        Layout layout = watched.layout();
        sql.write(
                "INSERT INTO main." + marks + " VALUES (?, ?, 0, 0, ?, ?)",
                watched.id(),
                watched.table(),
                watched.fingerprint(),
                layout == null ? null : Fields.encode(List.of(layout.columns(), layout.keyColumns())));
        for (String definition : definitions) {
            sql.run(CREATE + "main." + definition.substring(CREATE.length()));
        }
    }

    private static boolean dropTable(RawConnection sql, Catalog catalog, String table) throws SQLException {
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

    private List<String> reporting(int id, Table table) {
        return OPERATIONS.stream()
                .map(operation -> define(id, "AFTER " + operation, table, mark(id, "")))
                .toList();
    }

    // A write that found a row in its way, and took place all the same, has replaced that row.
    private List<String> capturing(RawConnection sql, int id, Table table, TableTriggers writer) throws SQLException {
        ReplaceProbe probe = writer.probe(sql);
        List<String> definitions = new ArrayList<>();
        for (Operation operation : OPERATIONS) {
            boolean mayReplace = operation != Operation.DELETE;
            definitions.add(define(
                    id,
                    "AFTER " + operation,
                    table,
                    writer.log(staged, operation) + (mayReplace ? mark(id, " AND suspect") : "")));
            if (mayReplace) {
                String conflict = probe == null ? "1" : probe.findsConflict(operation == Operation.UPDATE);
                definitions.add(define(
                        id,
                        "BEFORE " + operation,
                        table,
                        "UPDATE " + marks + " SET suspect = NOT suspect WHERE id = " + id + " AND suspect <> ("
                                + conflict + ");"));
            }
        }
        return definitions;
    }

    // An UPDATE cannot conflict, so the conflict policy of the other program's statement does not matter.
    private String mark(int id, String condition) {
        return "UPDATE " + marks + " SET written = 1 WHERE id = " + id + " AND NOT written" + condition + ";";
    }

    private String define(int id, String event, Table table, String body) {
        return start() + id + "_" + SqlText.fold(event).replace(' ', '_') + "\" " + event + " ON "
                + SqlText.quote(table.name()) + " BEGIN " + Names.MARK + body + " END";
    }

    private String start() {
        return CREATE + "\"" + names.written() + "_";
    }

    private int idOf(String definition) {
        int from = start().length();
        return Integer.parseInt(definition, from, definition.indexOf('_', from), 10);
    }

    private boolean isOurs(String definition) {
        return definition.startsWith(start()) && definition.contains(Names.MARK);
    }

    private Map<Integer, List<String>> byId(Catalog catalog) {
        return catalog.definitions().stream().filter(this::isOurs).collect(Collectors.groupingBy(this::idOf));
    }

    private List<RawConnection.Values> existing(RawConnection sql) throws SQLException {
        return sql.query("SELECT name, tbl_name, sql FROM main.sqlite_master WHERE type = 'trigger'").stream()
                .filter(trigger -> isOurs(trigger.text(2)))
                .toList();
    }

    private List<Watched> watched(RawConnection sql) throws SQLException {
        List<Watched> all = new ArrayList<>();
        for (RawConnection.Values row :
                sql.query("SELECT id, name, written, fingerprint, layout FROM main." + marks + " ORDER BY id")) {
            Fields stored = row.all().get(4) instanceof byte[] bytes ? Fields.decode(bytes) : null;
            Layout layout = stored == null
                    ? null
                    : Layout.of(name(row.text(1)), stored.list(0, String.class), stored.list(1, String.class), false);
            all.add(new Watched((int) row.number(0), row.text(1), row.number(2) != 0, row.text(3), layout));
        }
        return all;
    }

    /** Capturing also depends on the table's columns, on its unique indexes, and on firing before its other triggers. */
    private static String fingerprint(List<String> triggers, Catalog catalog, Table table, boolean captured) {
        Set<String> sources = new TreeSet<>(triggers);
        if (captured) {
            String name = SqlText.fold(table.name());
            sources.add(table.sql());
            catalog.definitions().stream()
                    .filter(definition -> definition.startsWith("CREATE UNIQUE INDEX")
                            || (definition.startsWith(CREATE) && !definition.contains(Names.MARK)))
                    .filter(definition -> isOn(definition, name))
                    .forEach(sources::add);
        }
        return DigestUtils.md5DigestAsHex(String.join("\n", sources).getBytes(StandardCharsets.UTF_8));
    }

    private static boolean isOn(String definition, String table) {
        Lexer lexer = new Lexer(definition, SqliteSyntax.SYNTAX);
        String name = lexer.skipTo("on") && lexer.next() ? lexer.name() : "";
        return SqlText.fold(lexer.next() && lexer.is('.') && lexer.next() ? lexer.name() : name)
                .equals(table);
    }

    private static TableName name(String table) {
        return new TableName("main", table);
    }
}
