package dev.observer.internal.durable;

import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.LogScan;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.Backfill;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Declaration;
import dev.observer.internal.state.DeclarationTable.History;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out, table by table, what a consumer is owed after it has run with other tables. A snapshot listener is owed the
 * rows of each table that it lacked. Any other is owed a gap for one that has returned, and the changes to a new one.
 */
final class TableHandover {

    private static final int CHUNK_ROWS = 1000;

    private final Storage storage;
    private final Naming naming;
    private final Selection own;
    private final ConsumerRecord record;
    private final History history;
    private final List<TablePattern> formerlyExcluded;
    private final Set<TableName> unsent = new HashSet<>();

    TableHandover(Storage storage, Selection own, ConsumerRecord record, History history) {
        this.storage = storage;
        this.naming = storage.log().naming();
        this.own = own;
        this.record = record;
        this.history = history;
        this.formerlyExcluded = TablePattern.parseAll("observer.exclude-tables", List.of(history.excludedTables()));
    }

    void settle(String excludedTables) throws SQLException {
        List<TableName> known = storage.log().tablesSince(LogPosition.END);
        Backfill backfill = null;
        if (record.declaration().snapshot()) {
            storage.snapshots().layouts(own).stream()
                    .map(Layout::table)
                    .filter(this::wasLacking)
                    .forEach(unsent::add);
            // A listener that clears everything at a signal thus drops the rows of a table that it no longer has.
            known.stream()
                    .filter(table -> !own.observes(table, naming)
                            && history.replaced().stream().anyMatch(former -> has(former, table)))
                    .forEach(unsent::add);
        } else {
            List<TableName> lacking = own.gapTables(storage.log().tablesSince(0), naming).stream()
                    .filter(this::wasLacking)
                    .toList();
            lacking.stream().filter(this::wasLeftOut).forEach(unsent::add);
            backfill = backfill(
                    lacking.stream().filter(table -> !unsent.contains(table)).toList());
        }
        storage.declarations().settle(record, history, excludedTables, unsent, backfill);
    }

    private boolean has(Declaration declaration, TableName table) {
        return declaration.within(own).observes(table, naming);
    }

    private boolean wasLacking(TableName table) {
        return TablePattern.anyMatches(formerlyExcluded, table, naming)
                || history.replaced().stream().anyMatch(former -> !has(former, table));
    }

    /** Whether it had the table, and then did not. */
    private boolean wasLeftOut(TableName table) {
        boolean had = has(history.earlier(), table);
        for (Declaration former : history.replaced()) {
            if (had && !has(former, table)) {
                return true;
            }
            had |= has(former, table);
        }
        return TablePattern.anyMatches(formerlyExcluded, table, naming);
    }

    /** Null unless the cursor has passed changes to the new tables. Those that the log cannot give are a gap instead. */
    private @Nullable Backfill backfill(List<TableName> added) throws SQLException {
        LogPosition from = history.addedAt();
        LogPosition cursor = record.position();
        if (added.isEmpty() || from == null || !cursor.covers(from) || cursor.equals(from)) {
            return null;
        }
        Set<TableName> passed = new HashSet<>();
        new LogScan(storage.log(), SnapshotFile.only(added, own), CHUNK_ROWS)
                .read(new Bookmark(from, ""), cursor, chunks -> {
                    for (Chunk chunk : chunks) {
                        for (Entry entry : chunk.entries()) {
                            if (cursor.covers(LogPosition.of(chunk, entry))) {
                                (entry instanceof Entry.Gap ? unsent : passed).addAll(entry.tables());
                            }
                        }
                    }
                });
        passed.retainAll(added);
        Backfill unfinished = history.backfill();
        if (!Collections.disjoint(unsent, added)
                || (unfinished != null
                        && unfinished.end().covers(cursor)
                        && !unfinished.end().equals(cursor))) {
            unsent.addAll(passed);
            return null;
        }
        return passed.isEmpty() ? null : new Backfill(passed, cursor);
    }
}
