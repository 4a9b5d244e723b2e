package dev.observer.internal.sqlite.session;

import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Turns what one connection's transaction did into entries: its rows from the TEMP log, its DDL, and its gaps. */
public final class TransactionReader {

    public static final String BYPASSED = "a connection was written to past the wrapper, for instance after unwrap()";

    private final CaptureRules shared;
    private final ConnectionCatalog surroundings;
    private final TriggerInstaller installation;
    private final TempLog log;

    TransactionReader(CaptureRules shared, ConnectionCatalog surroundings, TriggerInstaller installation, TempLog log) {
        this.shared = shared;
        this.surroundings = surroundings;
        this.installation = installation;
        this.log = log;
    }

    public boolean read(Transaction ended, EntryCollector draft) throws SQLException {
        writeLog(ended, draft);
        String doubt = ended.doubt();
        if (doubt != null) {
            draft.gap(surroundings.publishedTables(), doubt);
        } else {
            writeLateTables(ended.firstSelection(), draft);
        }
        return true;
    }

    private void writeLog(Transaction ended, EntryCollector draft) throws SQLException {
        Deque<SchemaStep> steps = new ArrayDeque<>(ended.steps());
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
    private void writeLateTables(@Nullable Selection first, EntryCollector draft) {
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
