package dev.observer.internal.sqlite.catalog;

import dev.observer.Operation;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the tables that can be written to again while a change of theirs is under way. SQLite reads a row's old values,
 * runs the BEFORE triggers, writes the row, runs the foreign keys' actions, and only then runs the AFTER trigger that logs it.
 */
public final class NestedWrites {

    private static final List<Operation> OPERATIONS = List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);

    private final Map<Write, List<UserTrigger>> triggers = new HashMap<>();
    private final Map<Write, List<Write>> actions = new HashMap<>();
    private final Set<UserTrigger> tempTriggers;

    private record Write(String table, Operation operation) {}

    /**
     * What can come between a change of one table and its logging.
     *
     * @param writes another write to that table
     * @param failure a RAISE(FAIL), which keeps the change and skips the AFTER trigger
     * @param tempTriggers the application's TEMP triggers, which can fire before ours, also at an insert
     */
    public record Interruptions(boolean writes, boolean failure, boolean tempTriggers) {
        public boolean any() {
            return writes || failure || tempTriggers;
        }
    }

    public NestedWrites(RawConnection sql, String schema, SqliteCatalog catalog, Set<UserTrigger> tempTriggers)
            throws SQLException {
        this.tempTriggers = tempTriggers;
        Stream.concat(catalog.triggers().stream(), tempTriggers.stream())
                .forEach(trigger -> triggers.computeIfAbsent(
                                new Write(trigger.table(), trigger.operation()), write -> new ArrayList<>())
                        .add(trigger));
        for (Table child : catalog.tables().values()) {
            if (SqlText.fold(child.sql()).contains("references")) {
                for (RawConnection.Values key : sql.query(
                        "PRAGMA " + SqlText.quote(schema) + ".foreign_key_list(" + SqlText.quote(child.name()) + ")")) {
                    String parent = SqlText.fold(key.text(2));
                    addAction(new Write(parent, Operation.UPDATE), key.text(5), child);
                    addAction(new Write(parent, Operation.DELETE), key.text(6), child);
                }
            }
        }
    }

    private void addAction(Write cause, String action, Table child) {
        boolean cascades = action.equals("CASCADE");
        if (cascades || action.startsWith("SET")) {
            actions.computeIfAbsent(cause, write -> new ArrayList<>())
                    .add(new Write(SqlText.fold(child.name()), cascades ? cause.operation() : Operation.UPDATE));
        }
    }

    /** With {@code replaces}, an update of the table may first delete the rows that are in its way. */
    public Interruptions of(Table table, boolean replaces) {
        String name = SqlText.fold(table.name());
        Write update = new Write(name, Operation.UPDATE);
        Write delete = new Write(name, Operation.DELETE);
        List<UserTrigger> own =
                writesTo(name).flatMap(write -> firedBy(write).stream()).toList();
        List<UserTrigger> temp = own.stream().filter(tempTriggers::contains).toList();

        Set<Write> beforeWrite =
                reach(writesOf(own.stream().filter(UserTrigger::early).toList()));
        Set<Write> afterUpdate = reach(actionsOf(update));
        // Actions alone cannot touch a row that has been deleted, so a tree that deletes its branches needs no care.
        List<UserTrigger> afterDelete = firedBy(reach(actionsOf(delete)));
        boolean writes = touches(beforeWrite, name)
                || touches(afterUpdate, name)
                || touches(reach(writesOf(afterDelete)), name)
                || (replaces && reach(List.of(delete)).contains(update));
        boolean failure = Stream.of(firedBy(afterUpdate), afterDelete, temp)
                .flatMap(List::stream)
                .anyMatch(UserTrigger::raisesFail);
        return new Interruptions(writes, failure, touches(reach(writesOf(temp)), name));
    }

    /** These writes, and all that they can lead to. */
    private Set<Write> reach(List<Write> first) {
        Set<Write> reached = new HashSet<>();
        Deque<Write> due = new ArrayDeque<>(first);
        while (!due.isEmpty()) {
            Write write = due.remove();
            if (reached.add(write)) {
                due.addAll(actionsOf(write));
                due.addAll(writesOf(firedBy(write)));
            }
        }
        return reached;
    }

    private List<Write> actionsOf(Write write) {
        return actions.getOrDefault(write, List.of());
    }

    private List<UserTrigger> firedBy(Write write) {
        return triggers.getOrDefault(write, List.of());
    }

    private List<UserTrigger> firedBy(Collection<Write> writes) {
        return writes.stream().flatMap(write -> firedBy(write).stream()).toList();
    }

    private static List<Write> writesOf(List<UserTrigger> triggers) {
        return triggers.stream()
                .flatMap(trigger -> trigger.writes().stream())
                .flatMap(NestedWrites::writesTo)
                .toList();
    }

    private static Stream<Write> writesTo(String table) {
        return OPERATIONS.stream().map(operation -> new Write(table, operation));
    }

    private static boolean touches(Set<Write> writes, String table) {
        return writesTo(table).anyMatch(writes::contains);
    }
}
