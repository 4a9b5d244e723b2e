package dev.observer.internal.engine;

import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Finds out from the log what became of a table's columns after a change was written. */
public final class ColumnHistory {

    /** Stands for a column that was dropped. */
    public static final String DROPPED = "";

    private final TableName table;
    private final LogPosition after;
    private final Predicate<List<String>> enough;
    private List<String> names;

    private ColumnHistory(RowChange change, List<String> columns, Predicate<List<String>> enough) {
        this.table = new TableName(change.schema(), change.table());
        this.after = LogPosition.of(change.position());
        this.enough = enough;
        this.names = columns;
    }

    /**
     * The later names of a change's columns, in the same order. A column keeps its name where the log does not say what
     * became of it. The search ends as soon as the names are {@code enough}.
     */
    public static List<String> laterNames(
            Engine engine, RowChange change, List<String> columns, Predicate<List<String>> enough) {
        ColumnHistory history = new ColumnHistory(change, columns, enough);
        TablePattern table = new TablePattern(
                "a typed listener", new NamePattern(change.schema(), true), new NamePattern(change.table(), true));
        Selection all = engine.selection();
        Selection one = new Selection(
                List.of(new TableFilter(List.of(table), List.of())), all.excluded(), all.keysOnly(), all.hidden());
        try {
            engine.requireCapture("A typed listener")
                    .history()
                    .read(history.after, one, Integer.MAX_VALUE, history::follow);
        } catch (SQLException failure) {
            throw engine.failed("read its log", failure);
        }
        return history.names;
    }

    private boolean follow(Chunk chunk) {
        for (Entry entry : chunk.entries()) {
            if (entry instanceof Entry.Ddl ddl
                    && ddl.tables().contains(table)
                    && !after.covers(new LogPosition(chunk.epoch(), chunk.transaction(), ddl.ordinal()))) {
                // After any other kind the name means another table.
                if (ddl.kind() != SchemaChange.Kind.ALTERED) {
                    return false;
                }
                names = names.stream().map(name -> nameAfter(ddl, name)).toList();
                if (enough.test(names)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static String nameAfter(Entry.Ddl ddl, String name) {
        Map<String, String> renamed = ddl.renamedColumns();
        if (!ddl.columnsBefore().contains(name)) {
            return name;
        }
        if (renamed == null) {
            boolean noneIsNew = ddl.columnsBefore().containsAll(ddl.columnsAfter());
            return noneIsNew && !ddl.columnsAfter().contains(name) ? DROPPED : name;
        }
        String later = renamed.getOrDefault(name, renamed.containsValue(name) ? DROPPED : name);
        return ddl.columnsAfter().contains(later) ? later : DROPPED;
    }
}
