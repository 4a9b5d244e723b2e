package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.mysql.cascade.CascadeReach;
import dev.observer.internal.mysql.cascade.Cascades;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes entries of what one event's rows cascade to in the observed tables. */
record DerivedEntries(KnownTables known, DecodedQueue output, Instant at, Map<String, String> context)
        implements Cascades.DerivedRows {

    @Override
    public void derived(TableName table, List<String> key, List<RowImages> rows) throws SQLException {
        TableDefinition shape = known.get(table);
        if (shape != null && known.claims().observes(table)) {
            TableRows entries = TableRows.of(known, table, shape, key);
            rows.forEach(row -> entries.add(row, at, context, output));
        }
    }

    @Override
    public void missed(Set<CascadeReach.Effect> effects, String reason) {
        output.cascadeGap(
                effects.stream()
                        .filter(effect -> known.claims().observes(effect.table()))
                        .toList(),
                reason);
    }
}
