package dev.observer.internal.engine;

import dev.observer.internal.dialect.Capture;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.selection.Inventory;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The named tables that were absent, unobservable or excluded at start-up. An absent one may yet be created, so they are reported. */
final class UnheardTables {

    private static final Log LOG = LogFactory.getLog(UnheardTables.class);

    private final Database database;
    private final SchemaClock clock;
    private final Map<TablePattern, String> reasons = new ConcurrentHashMap<>();
    private volatile long checkedAt = SchemaClock.IN_FLUX;

    UnheardTables(Database database, SchemaClock clock) {
        this.database = database;
        this.clock = clock;
    }

    void find(Inventory inventory, Selection selection, Set<TablePattern> shared) {
        reasons.clear();
        reasons.putAll(inventory.unheard(selection, shared));
        checkedAt = SchemaClock.IN_FLUX;
    }

    /** A sentence for each of the filters' tables that is still not observed. */
    List<String> among(Collection<TableFilter> filters) {
        List<TablePattern> named = filters.stream()
                .flatMap(filter -> filter.included().stream())
                .filter(reasons::containsKey)
                .distinct()
                .toList();
        if (!named.isEmpty()) {
            forgetCreated();
        }
        return named.stream().map(reasons::get).filter(Objects::nonNull).toList();
    }

    private void forgetCreated() {
        long now = clock.now();
        Capture capture = database.known();
        if (capture == null || (now == checkedAt && now != SchemaClock.IN_FLUX)) {
            return;
        }
        try {
            for (Layout layout : capture.layouts()) {
                reasons.keySet().removeIf(pattern -> pattern.matches(layout.table(), capture.naming()));
            }
            checkedAt = now;
        } catch (SQLException failure) {
            LOG.debug("Could not look for the tables that were absent. The next status looks again.", failure);
        }
    }
}
