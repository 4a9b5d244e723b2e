package dev.observer.internal.hibernate;

import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.internal.delivery.Events;
import dev.observer.internal.delivery.Invalidator;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.hibernate.CachedTables.Dependent;
import dev.observer.internal.hibernate.CachedTables.Table;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.hibernate.cache.spi.CacheImplementor;
import org.jspecify.annotations.Nullable;

/** Evicts what one DataSource's changes outdate in one Hibernate's cache. */
final class CacheInvalidator implements Invalidator {
    private static final Log LOG = LogFactory.getLog(CacheInvalidator.class);

    private final CacheImplementor cache;
    private final CachedTables tables;
    private final Map<TableName, List<Table>> matching = new HashMap<>();
    /** A transaction has committed before its first part comes, so one clearing serves for all its rows. */
    private final Set<CacheRegion> cleared = new HashSet<>();

    private long transaction;
    private boolean brokeOff;

    CacheInvalidator(CacheImplementor cache, CachedTables tables) {
        this.cache = cache;
        this.tables = tables;
    }

    @Override
    public void check(Inventory inventory, Selection selection) {
        List<TablePattern> needed = tables.all().stream()
                .filter(table -> !table.dependents().isEmpty() && !inventory.mayYetHave(table.name()))
                .filter(table -> !(inventory.isView(table.name()) && tables.mayBeView(table)))
                .map(Table::name)
                .toList();
        Selection own =
                new Selection(List.of(TableFilter.exclusive(needed)), selection.excluded(), List.of(), List.of());
        Collection<String> reasons = inventory.unheard(own, Set.of()).values();
        if (!reasons.isEmpty()) {
            throw new ConfigurationException(
                    "Hibernate caches rows that could not be evicted: " + String.join(" ", reasons),
                    "Do not cache them, or let their table be observed. For a view, name its tables in @Synchronize.");
        }
    }

    @Override
    public void invalidate(Chunk chunk, Events events) {
        if (brokeOff) {
            invalidateAll();
        }
        brokeOff = true;
        if (chunk.transaction() != transaction) {
            cleared.clear();
            transaction = chunk.transaction();
        }
        Map<TableName, List<Table>> changed = new HashMap<>();
        for (Entry entry : chunk.entries()) {
            if (entry instanceof Entry.Gap) {
                cleared.clear();
            }
            for (TableName name : entry.tables()) {
                List<Table> mapped = changed.computeIfAbsent(name, absent -> mapped(name, events));
                mapped.forEach(table -> evict(table, chunk, entry, events));
            }
        }
        changed.values().forEach(this::outdateQueries);
        if (chunk.last()) {
            cleared.clear();
        }
        brokeOff = false;
    }

    private List<Table> mapped(TableName name, Events events) {
        return matching.computeIfAbsent(
                name,
                absent -> tables.all().stream()
                        .filter(table -> table.name().matches(name, events.naming()))
                        .toList());
    }

    private void evict(Table table, Chunk chunk, Entry entry, Events events) {
        for (Dependent dependent : table.dependents()) {
            if (cleared.contains(dependent.region())) {
                continue;
            }
            // A listener to an early part of a transaction may read the rows of a later one.
            List<Object> keys = chunk.last()
                            && events.of(chunk, entry) instanceof RowChange change
                            && change.operation() != Operation.TRUNCATE
                    ? keys(dependent, change)
                    : null;
            if (keys != null) {
                keys.forEach(dependent.region()::evict);
            } else {
                dependent.region().clear();
                cleared.add(dependent.region());
            }
        }
    }

    private static @Nullable List<Object> keys(Dependent dependent, RowChange change) {
        try {
            return dependent.keys().of(change);
        } catch (RuntimeException unreadable) {
            // Its message may quote the row.
            LOG.debug("Clearing a region, since " + change + " gives no key: "
                    + unreadable.getClass().getName());
            return null;
        }
    }

    @Override
    public void invalidateAll() {
        tables.all().stream()
                .flatMap(table -> table.dependents().stream())
                .map(Dependent::region)
                .distinct()
                .forEach(CacheRegion::clear);
        outdateQueries(tables.all());
    }

    /** Hibernate ignores a result whose transaction began before this time, also one that is stored later. */
    private void outdateQueries(Collection<Table> changed) {
        for (Table table : changed) {
            for (String space : table.querySpaces()) {
                // TimestampsCache.invalidate needs a session, which cannot be opened without knowing a tenant.
                cache.getTimestampsCache()
                        .getRegion()
                        .putIntoCache(space, cache.getRegionFactory().nextTimestamp(), null);
            }
        }
    }

    @Override
    public String toString() {
        return CachedTables.PROPERTY;
    }
}
