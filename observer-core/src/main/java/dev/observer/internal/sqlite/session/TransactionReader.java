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
import org.jspecify.annotations.Nullable;

/** Turns what one connection's transaction did into entries: its rows from the TEMP log, its DDL, and its gaps. */
public final class TransactionReader {

    public static final String BYPASSED = "a connection was written to past the wrapper, for instance after unwrap()";

    private final CaptureRules captureRules;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final TempLog log;

    TransactionReader(CaptureRules captureRules, ConnectionCatalog databases, TriggerInstaller installer, TempLog log) {
        this.captureRules = captureRules;
        this.databases = databases;
        this.installer = installer;
        this.log = log;
    }

    public boolean read(Transaction ended, EntryCollector collector) throws SQLException {
        writeLog(ended, collector);
        String reason = ended.invalidReason();
        if (reason != null) {
            collector.gap(databases.publishedTables(), reason);
        } else {
            writeLateTables(ended.firstSelection(), collector);
            collector.gap(
                    ended.uncaptured(),
                    "a connection was reading a query when the table came to be observed, and wrote before it had finished");
        }
        return true;
    }

    private void writeLog(Transaction ended, EntryCollector collector) throws SQLException {
        Steps steps = new Steps(new ArrayDeque<>(ended.steps()), collector);
        if (!ended.locked().isEmpty() && installer.state() != 0) {
            log.drain(collector, steps, ended.contexts());
        } else if (ended.invalidReason() != null) {
            log.giveUpUnread();
        }
        steps.writeBefore(Long.MAX_VALUE);
    }

    private record Steps(Deque<SchemaStep> due, EntryCollector collector) implements TempLog.Interludes {
        @Override
        public boolean areDueBefore(long rowId) {
            return !due.isEmpty() && due.getFirst().mark() < rowId;
        }

        @Override
        public void writeBefore(long rowId) {
            while (areDueBefore(rowId)) {
                collector.add(due.remove());
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void writeLateTables(@Nullable Selection first, EntryCollector collector) {
        Rules rules = captureRules.rules();
        if (first != null && first != rules.selection()) {
            collector.gap(
                    databases.publishedTables().stream()
                            .filter(table -> !first.observes(table, rules.naming()))
                            .toList(),
                    "a transaction was already writing when the table came to be observed");
        }
    }
}
