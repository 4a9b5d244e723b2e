package dev.observer.internal.sqlite.trigger;

import dev.observer.Operation;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.util.DigestUtils;

/**
 * Writes the SQL of the {@link StoredTriggers}, and knows it again. To report, they name no column and only mark their
 * table as written. To capture, they stage each change, and mark the table where a REPLACE has deleted rows unseen.
 */
final class StoredTriggerSql {

    private static final String CREATE = "CREATE TRIGGER ";
    private static final List<Operation> OPERATIONS = List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);

    private static final int CAPTURING_TRIGGERS = 5;

    private final Names names;
    private final String marks;
    private final String staged;

    StoredTriggerSql(Names names) {
        this.names = names;
        this.marks = SqlText.quote(names.written());
        this.staged = SqlText.quote(names.staged());
    }

    /**
     * The TEMP triggers of a connection of ours. Where it logs its writes itself they keep the stored triggers from
     * writing. Otherwise they count what those write, which must stay out of the application's counts.
     */
    static Map<String, String> companions(
            Names names, Attachment attachment, SqliteCatalog catalog, boolean logsItself) {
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

    List<String> reporting(int id, Table table) {
        return OPERATIONS.stream()
                .map(operation -> define(id, "AFTER " + operation, "", table, mark(id, "")))
                .toList();
    }

    // A write that found a row in its way, and took place all the same, has replaced that row.
    List<String> capturing(RawConnection sql, int id, Table table, TableTriggers writer) throws SQLException {
        ReplaceProbe probe = writer.probe(sql);
        // When they keep another tool from dropping a column, their name is the only text of ours in SQLite's error.
        String remedy = " (to drop a column, do so through the application, or first drop the triggers "
                + names.written() + "_" + id + "_*)";
        List<String> definitions = new ArrayList<>();
        for (Operation operation : OPERATIONS) {
            boolean mayReplace = operation != Operation.DELETE;
            definitions.add(define(
                    id,
                    "AFTER " + operation,
                    remedy,
                    table,
                    writer.log(staged, operation) + (mayReplace ? mark(id, " AND suspect") : "")));
            String before = writer.logBeginning(staged, operation);
            if (mayReplace) {
                String conflict = probe == null ? "1" : probe.findsConflict(operation == Operation.UPDATE);
                before += "UPDATE " + marks + " SET suspect = NOT suspect WHERE id = " + id + " AND suspect <> ("
                        + conflict + ");";
            }
            if (!before.isEmpty()) {
                definitions.add(define(id, "BEFORE " + operation, remedy, table, before));
            }
        }
        return definitions;
    }

    // An UPDATE cannot conflict, so the conflict policy of the other program's statement does not matter.
    private String mark(int id, String condition) {
        return "UPDATE " + marks + " SET written = 1 WHERE id = " + id + " AND NOT written" + condition + ";";
    }

    private String define(int id, String event, String note, Table table, String body) {
        return start() + id + "_" + SqlText.fold(event).replace(' ', '_') + note + "\" " + event + " ON "
                + SqlText.quote(table.name()) + " BEGIN " + Names.MARK + body + " END";
    }

    private String start() {
        return CREATE + "\"" + names.written() + "_";
    }

    /** The statement that makes the trigger in the main database, though a TEMP table has its table's name. */
    static String inMain(String definition) {
        return CREATE + "main." + definition.substring(CREATE.length());
    }

    boolean captures(String definition) {
        return definition.contains(staged);
    }

    /** Whether none of the table's capturing triggers is missing. */
    static boolean captureAllOf(List<String> triggers, Table table) {
        return triggers.stream()
                        .filter(definition -> isOn(definition, SqlText.fold(table.name())))
                        // Only some tables have that one, and their deletes are staged without it too.
                        .filter(definition -> !definition.contains("\" BEFORE DELETE ON "))
                        .count()
                == CAPTURING_TRIGGERS;
    }

    int idOf(String definition) {
        int from = start().length();
        return Integer.parseInt(definition, from, definition.indexOf('_', from), 10);
    }

    boolean isOurs(String definition) {
        return definition.startsWith(start()) && definition.contains(Names.MARK);
    }

    Map<Integer, List<String>> byId(SqliteCatalog catalog) {
        return catalog.definitions().stream().filter(this::isOurs).collect(Collectors.groupingBy(this::idOf));
    }

    /** Capturing also depends on the table's columns, on its unique indexes, and on firing before its other triggers. */
    static String fingerprint(List<String> triggers, SqliteCatalog catalog, Table table, boolean captured) {
        Set<String> sources = new TreeSet<>(triggers);
        if (captured) {
            String name = SqlText.fold(table.name());
            sources.add(table.sql());
            catalog.definitions().stream()
                    .filter(definition -> definition.startsWith("CREATE UNIQUE INDEX") || isUsersTrigger(definition))
                    .filter(definition -> isOn(definition, name))
                    .forEach(sources::add);
        }
        return DigestUtils.md5DigestAsHex(String.join("\n", sources).getBytes(StandardCharsets.UTF_8));
    }

    /** SQLite fires a table's newest trigger first. One that fires before ours would have its writes staged before their cause. */
    boolean isOvertaken(SqliteCatalog catalog, int id, Table table) {
        return catalog.definitions().stream()
                .dropWhile(definition -> !definition.startsWith(start() + id + "_"))
                .anyMatch(definition -> isUsersTrigger(definition) && isOn(definition, SqlText.fold(table.name())));
    }

    private static boolean isUsersTrigger(String definition) {
        return definition.startsWith(CREATE) && !definition.contains(Names.MARK);
    }

    private static boolean isOn(String definition, String table) {
        Lexer lexer = new Lexer(definition, SqliteSyntax.SYNTAX);
        String name = lexer.skipTo("on") && lexer.next() ? lexer.name() : "";
        return SqlText.fold(lexer.next() && lexer.is('.') && lexer.next() ? lexer.name() : name)
                .equals(table);
    }
}
