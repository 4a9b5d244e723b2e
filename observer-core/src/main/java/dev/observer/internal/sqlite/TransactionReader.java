package dev.observer.internal.sqlite;

import dev.observer.internal.config.Selection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Turns what one connection's transaction did into entries: its rows from the TEMP log, its DDL, and its gaps. */
final class TransactionReader {

    static final String BYPASSED = "a connection was written to past the wrapper, for instance after unwrap()";

    private final Shared shared;
    private final Surroundings surroundings;
    private final Installation installation;
    private final TempLog log;

    TransactionReader(Shared shared, Surroundings surroundings, Installation installation, TempLog log) {
        this.shared = shared;
        this.surroundings = surroundings;
        this.installation = installation;
        this.log = log;
    }

    boolean read(Transaction ended, Draft draft) throws SQLException {
        writeLog(ended, draft);
        String doubt = ended.doubt();
        if (doubt != null) {
            draft.gap(surroundings.publishedTables(), doubt);
        } else {
            writeLateTables(ended.firstSelection(), draft);
        }
        return true;
    }

    private void writeLog(Transaction ended, Draft draft) throws SQLException {
        Deque<Step> steps = new ArrayDeque<>(ended.steps());
        LongConsumer writeStepsBefore = rowId -> {
            while (!steps.isEmpty() && steps.getFirst().mark() < rowId) {
                draft.add(steps.remove());
            }
        };
        if (!ended.locked().isEmpty() && installation.state() != 0) {
            log.drain(draft, writeStepsBefore, ended.contexts());
        } else if (ended.doubt() != null) {
            log.giveUpUnread();
        }
        writeStepsBefore.accept(Long.MAX_VALUE);
    }

    @SuppressWarnings("ReferenceEquality")
    private void writeLateTables(@Nullable Selection first, Draft draft) {
        Rules rules = shared.rules();
        if (first != null && first != rules.selection()) {
            draft.gap(
                    surroundings.publishedTables().stream()
                            .filter(table -> !first.observes(table, rules.naming()))
                            .toList(),
                    "a transaction was already writing when the table came to be observed");
        }
    }
}
