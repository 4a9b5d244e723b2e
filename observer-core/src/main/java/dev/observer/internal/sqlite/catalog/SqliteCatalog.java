package dev.observer.internal.sqlite.catalog;

import static java.util.stream.Collectors.toSet;

import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The schema of one database file at one moment.
 *
 * @param tables by name in lower case
 * @param unobservable the names of other relations, each with the reason
 * @param definitions the SQL of everything in it, oldest first
 * @param hasLog whether it has the tables of durable mode, which are not among {@code tables}
 */
public record SqliteCatalog(
        long version,
        Map<String, Table> tables,
        Map<String, String> unobservable,
        List<UserTrigger> triggers,
        Set<String> definitions,
        boolean hasLog) {

    /** Reads the schema, inside a transaction. What is unchanged is taken from {@code known}, which may itself be returned. */
    public static SqliteCatalog read(
            RawConnection sql, Names names, String schema, long version, @Nullable SqliteCatalog known)
            throws SQLException {
        List<RawConnection.Values> entries = sql.query(
                "SELECT type, name, tbl_name, rootpage, sql, rowid FROM " + SqlText.quote(schema, "sqlite_master")
                        + " WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*' ORDER BY rowid");
        Set<String> definitions =
                entries.stream().map(entry -> entry.text(4)).collect(Collectors.toCollection(LinkedHashSet::new));
        if (known != null && known.version == version && known.definitions.equals(definitions)) {
            return known;
        }
        Map<String, String> unobservable = unobservable(sql, schema, entries);
        Set<String> ours = entries.stream()
                .filter(entry -> entry.text(4).contains(Names.MARK))
                .map(entry -> entry.text(1))
                .collect(toSet());
        ours.forEach(name -> unobservable.put(name, "it is Observer's own"));
        for (String own : ours) {
            String prefix = own.replaceFirst("_meta$", "");
            if (!prefix.equals(own) && !prefix.equals(names.prefix())) {
                Arrays.stream(MessageTable.values())
                        .forEach(table -> unobservable.put(
                                table.name(prefix), "it holds the messages of another observer.prefix"));
            }
        }
        Map<String, Table> tables = new LinkedHashMap<>();
        List<UserTrigger> triggers = new ArrayList<>();
        for (RawConnection.Values entry : entries) {
            String name = entry.text(1);
            if (entry.text(0).equals("trigger") && !ours.contains(name)) {
                triggers.add(UserTrigger.parse(name, entry.text(2), entry.text(4)));
            } else if (entry.text(0).equals("table") && !unobservable.containsKey(name)) {
                tables.put(SqlText.fold(name), table(sql, schema, entry, known == null ? null : known.table(name)));
            }
        }
        return new SqliteCatalog(
                version, tables, unobservable, triggers, definitions, ours.containsAll(names.stored()));
    }

    @Nullable
    public Table table(String name) {
        return tables.get(SqlText.fold(name));
    }

    /** Whether it has this table of ours. */
    public boolean hasOwn(String name) {
        return unobservable.containsKey(name);
    }

    /** The version alone does not tell: it repeats after a rollback. */
    public boolean sameAs(@Nullable SqliteCatalog other) {
        return other != null && version == other.version && definitions.equals(other.definitions);
    }

    /** The tables that this catalog has and the other lacks. */
    public List<Table> tablesNotIn(SqliteCatalog other) {
        return tables.values().stream()
                .filter(table -> other.table(table.name()) == null)
                .toList();
    }

    private static Map<String, String> unobservable(
            RawConnection sql, String schema, List<RawConnection.Values> entries) throws SQLException {
        Map<String, String> reasons = new HashMap<>();
        boolean virtual = false;
        for (RawConnection.Values entry : entries) {
            if (entry.text(0).equals("view")) {
                reasons.put(entry.text(1), "it is a view, so name the tables that it reads");
            } else if (entry.text(0).equals("table") && entry.number(3) == 0) {
                reasons.put(entry.text(1), "it is a virtual table, and SQLite allows those no triggers");
                virtual = true;
            }
        }
        if (virtual) {
            sql.query("PRAGMA " + SqlText.quote(schema) + ".table_list").stream()
                    .filter(table -> table.text(2).equals("shadow"))
                    .forEach(table -> reasons.put(table.text(1), "it is the storage of a virtual table"));
        }
        return reasons;
    }

    private static Table table(RawConnection sql, String schema, RawConnection.Values entry, @Nullable Table known)
            throws SQLException {
        String name = entry.text(1);
        String definition = entry.text(4);
        if (known != null && known.sql().equals(definition)) {
            return new Table(name, known.sql(), entry.number(3), entry.number(5), known.columns(), known.hasRowId());
        }
        List<Table.Column> columns =
                sql.query("PRAGMA " + SqlText.quote(schema) + ".table_xinfo(" + SqlText.quote(name) + ")").stream()
                        .map(column -> new Table.Column(
                                column.text(1),
                                column.text(2),
                                column.number(3) != 0,
                                column.text(4),
                                (int) column.number(5),
                                column.number(6) != 0))
                        .toList();
        Lexer lexer = new Lexer(definition, SqliteSyntax.SYNTAX);
        // Past CREATE TABLE and the name, which may be any word.
        lexer.skip(4);
        return new Table(name, definition, entry.number(3), entry.number(5), columns, !lexer.skipTo("without"));
    }
}
