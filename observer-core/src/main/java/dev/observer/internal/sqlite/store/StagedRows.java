package dev.observer.internal.sqlite.store;

import dev.observer.internal.entry.ChunkAssembler;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RowSize;
import dev.observer.internal.sqlite.trigger.StoredTriggers;
import dev.observer.internal.sqlite.trigger.StoredWrites;
import dev.observer.internal.state.RowOverlay;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Other programs' changes that are in the tables, but not yet in the log. They will follow a snapshot, which must therefore
 * show the rows as they were before.
 */
final class StagedRows {

    private final Map<TableName, List<Entry.Change>> changes = new HashMap<>();
    /** These have a gap staged, or too many changes to hold in memory. */
    private final Set<TableName> incomplete = new HashSet<>();

    private final HeapSize size = new HeapSize();

    /** What is staged as of the caller's transaction, which need not write. */
    static StagedRows read(RawConnection sql, Map<Attachment, SqliteCatalog> catalogs, Rules rules)
            throws SQLException {
        Names names = new Names(rules.naming().system().prefix());
        StoredWrites writes = new StoredWrites(names);
        StagedRows staged = new StagedRows();
        for (Map.Entry<Attachment, SqliteCatalog> schema : catalogs.entrySet()) {
            SqliteCatalog catalog = schema.getValue();
            if (schema.getKey().isMain()
                    && catalog.hasLog()
                    && catalog.hasOwn(names.staged())
                    && catalog.hasOwn(names.written())
                    && writes.exist(sql, catalog)) {
                ChunkAssembler assembler =
                        new ChunkAssembler(0, 1, 1, chunk -> chunk.entries().forEach(staged::add));
                writes.read(
                        sql,
                        true,
                        new StoredTriggers(names).stale(sql, catalog),
                        new EntryCollector(assembler, rules, step -> null));
                assembler.finish();
            }
        }
        return staged;
    }

    private void add(Entry entry) {
        size.add(entry);
        if (entry instanceof Entry.Change change && size.bytes() <= RowSize.LIMIT) {
            changes.computeIfAbsent(change.layout().table(), table -> new ArrayList<>())
                    .add(change);
        } else {
            incomplete.addAll(entry.tables());
        }
    }

    /** What takes the staged changes out of a table's rows. */
    RowOverlay undoing(Layout layout) {
        RowOverlay overlay = new RowOverlay(layout);
        List<Entry.Change> staged = changes.get(layout.table());
        if (staged != null
                && !incomplete.contains(layout.table())
                && staged.get(0).layout().columns().containsAll(layout.columns())) {
            int[] columns = layout.columns().stream()
                    .mapToInt(staged.get(0).layout().columns()::indexOf)
                    .toArray();
            staged.forEach(change -> overlay.replace(only(columns, change.after()), only(columns, change.before())));
        }
        return overlay;
    }

    private static @Nullable Object @Nullable [] only(int[] columns, @Nullable Object @Nullable [] row) {
        return row == null
                ? null
                : Arrays.stream(columns).mapToObj(column -> row[column]).toArray();
    }
}
