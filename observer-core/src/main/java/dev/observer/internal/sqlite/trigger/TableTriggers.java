package dev.observer.internal.sqlite.trigger;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.NestedWrites;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UniqueKey;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Writes the triggers that capture one table. */
final class TableTriggers {

    private final Names names;
    private final Attachment attachment;
    private final Table table;
    private final Map<String, Table.Column> columns = new HashMap<>();
    private final Layout layout;
    private final int layoutId;
    private final @Nullable String rowId;

    private NestedWrites.Interruptions interruptions = new NestedWrites.Interruptions(false, false, false);
    private @Nullable RowLookups lookups;

    TableTriggers(Names names, ToIntFunction<Layout> layoutIds, Rules rules, Attachment attachment, Table table) {
        TableName name = attachment.name(table);
        this.names = names;
        this.attachment = attachment;
        this.table = table;
        table.columns().forEach(column -> columns.put(column.name(), column));
        this.layout = rules.layout(name, table);
        this.layoutId = layoutIds.applyAsInt(layout);
        boolean excluded =
                table.rowIdAlias().filter(alias -> rules.hides(name, alias)).isPresent();
        this.rowId = excluded ? null : table.rowIdName().map(SqlText::quote).orElse(null);
    }

    /** Has the triggers log what {@link WriteOrder} needs, if anything. {@code source} is how they must name the table. */
    void prepareFor(NestedWrites.Interruptions possible, RawConnection sql, String source) throws SQLException {
        interruptions = possible;
        if (possible.any()) {
            lookups = new RowLookups(source, table, layout, UniqueKey.of(sql, attachment.schema(), table));
        }
    }

    /** By name, each as it follows the words CREATE TRIGGER. */
    Map<String, String> definitions(@Nullable ReplaceProbe probe) {
        Map<String, String> triggers = new LinkedHashMap<>();
        define(
                triggers,
                "AFTER INSERT",
                (probe == null ? "" : probe.afterInsert()) + log(names.log(), Operation.INSERT));
        define(
                triggers,
                "AFTER UPDATE",
                (probe == null ? "" : probe.afterUpdate()) + log(names.log(), Operation.UPDATE));
        // Pruning messages is no news, and would log their bodies again.
        if (!names.system().holdsMessages(layout.table())) {
            define(triggers, "AFTER DELETE", log(names.log(), Operation.DELETE));
        }
        define(triggers, "BEFORE INSERT", probe == null ? "" : probe.beforeWrite(false));
        define(
                triggers,
                "BEFORE UPDATE",
                (probe == null ? "" : probe.beforeWrite(true)) + logBeginning(names.log(), Operation.UPDATE));
        define(
                triggers,
                "BEFORE DELETE",
                (probe == null ? "" : probe.beforeDelete()) + logBeginning(names.log(), Operation.DELETE));
        return triggers;
    }

    /** The probe for this table, or null if its rows cannot be told apart. */
    @Nullable
    ReplaceProbe probe(RawConnection sql) throws SQLException {
        if (table.hasRowId() && table.rowIdName().isEmpty()) {
            return null;
        }
        return new ReplaceProbe(
                names,
                attachment.schema(),
                table,
                UniqueKey.of(sql, attachment.schema(), table),
                layout,
                layoutId,
                rowId != null);
    }

    Layout layout() {
        return layout;
    }

    /** The statements that write a change to this table of {@link ChangeRows}. */
    String log(String into, Operation operation) {
        if (lookups == null || (operation == Operation.INSERT && !interruptions.tempTriggers())) {
            return log(into, operation, "");
        }
        String outdated = operation == Operation.DELETE ? lookups.holdsKeyOf("OLD") : "NOT " + lookups.holds("NEW");
        return log(
                into,
                operation,
                (operation == Operation.INSERT ? "" : "+" + ChangeRows.ENDS) + flag(ChangeRows.OUTDATED, outdated));
    }

    /** The same for a BEFORE trigger. Empty unless something can come between the change and its logging. */
    String logBeginning(String into, Operation operation) {
        if (lookups == null || operation == Operation.INSERT) {
            return "";
        }
        return log(
                into,
                operation,
                "+" + (ChangeRows.BEGINS | (interruptions.failure() ? ChangeRows.MAY_FAIL : 0))
                        + flag(ChangeRows.OUTDATED, "NOT " + lookups.holds("OLD"))
                        + (operation == Operation.UPDATE
                                ? flag(ChangeRows.NEW_KEY_TAKEN, lookups.holdsKeyOf("NEW"))
                                : ""));
    }

    private static String flag(int flag, String condition) {
        return "+" + flag + "*(" + condition + ")";
    }

    private String log(String into, Operation operation, String flags) {
        String[] rows = operation == Operation.UPDATE
                ? new String[] {"OLD", "NEW"}
                : new String[] {operation == Operation.INSERT ? "NEW" : "OLD"};
        boolean marksUnchanged = operation == Operation.UPDATE && into.equals(names.log());
        List<String> values = Arrays.stream(rows)
                .flatMap(row -> layout.columns().stream()
                        .map(column -> marksUnchanged && row.equals("NEW")
                                ? UnchangedValues.newValue(requireNonNull(columns.get(column)))
                                : row + "." + SqlText.quote(column)))
                .toList();
        return ChangeRows.insert(
                into,
                layoutId,
                operation,
                flags,
                rowId == null ? "NULL" : rows[rows.length - 1] + "." + rowId,
                values,
                "",
                "");
    }

    private void define(Map<String, String> triggers, String event, String body) {
        if (body.isEmpty()) {
            return;
        }
        String name = names.triggers(attachment.id()) + layoutId + "_"
                + SqlText.fold(event).replace(' ', '_');
        triggers.put(
                name,
                name + " " + event + " ON " + SqlText.quote(attachment.schema(), table.name()) + " BEGIN " + body
                        + " END");
    }
}
