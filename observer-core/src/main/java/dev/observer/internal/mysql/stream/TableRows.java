package dev.observer.internal.mysql.stream;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.mysql.binlog.RowsEvent;
import dev.observer.internal.mysql.binlog.TableMap;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.value.MariadbTypes;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one table's rows into entries, if it is observed, and into gaps for the observed tables that they cascade to. */
final class TableRows {

    private static final String UNREADABLE =
            "its rows in the binary log are partial, too large for the heap, or of a kind that cannot be read."
                    + " Check binlog_row_image, binlog_row_metadata and the warnings at start-up";

    private final TableName name;
    private final @Nullable TableMap map;
    private final @Nullable Layout layout;
    private final List<CascadeReach.Reach> cascades;
    private final boolean observed;
    private final int[] kept;

    /** By their positions in the layout, the types whose text the bytes alone do not give. */
    private final Map<Integer, String> typesWithText = new HashMap<>();

    private final BitSet needed = new BitSet();

    @SuppressWarnings("ArrayRecordComponent")
    private record Images(
            @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {}

    /**
     * @param map null if its rows cannot be read
     * @param layout null if they cannot, or nobody observes it
     */
    TableRows(
            TableName name,
            boolean observed,
            @Nullable TableMap map,
            @Nullable Layout layout,
            TableDefinition definition,
            List<CascadeReach.Reach> cascades) {
        this.name = name;
        this.observed = observed;
        this.map = map;
        this.layout = layout;
        this.cascades = cascades;
        this.kept = map == null || layout == null
                ? new int[0]
                : layout.columns().stream().mapToInt(map.columns()::indexOf).toArray();
        for (int i = 0; layout != null && i < kept.length; i++) {
            String type = definition.typeOf(layout.columns().get(i));
            if (MariadbTypes.hasText(type)) {
                typesWithText.put(i, type);
            }
        }
        Arrays.stream(kept).forEach(needed::set);
        cascades.forEach(reach -> referenced(reach).forEach(needed::set));
    }

    void read(RowsEvent rows, Map<String, String> context, DecodedQueue output) {
        List<Images> images = observed || rows.operation() == Operation.UPDATE ? images(rows) : List.of();
        if (images != null && layout != null) {
            Layout logged = layout;
            Instant at = DecodedQueue.timeOf(rows.event().seconds());
            for (Images row : images) {
                output.add(
                        ordinal -> new Entry.Change(
                                ordinal,
                                at,
                                logged,
                                rows.operation(),
                                cut(row.before()),
                                cut(row.after()),
                                null,
                                context),
                        size(row.before()) + size(row.after()));
            }
        } else if (observed) {
            output.gap(List.of(name), UNREADABLE);
        }
        if (rows.operation() != Operation.INSERT && rows.checksForeignKeys()) {
            for (CascadeReach.Reach reach : cascades) {
                output.gap(
                        rows.operation() == Operation.DELETE
                                ? reach.onDelete()
                                : changes(images, reach) ? reach.onUpdate() : List.of(),
                        "foreign key " + reach.key().name() + " may have cascaded from " + name
                                + ", which the server leaves out of its binary log");
            }
        }
    }

    /** Null if they cannot be read. */
    private @Nullable List<Images> images(RowsEvent rows) {
        if (map == null) {
            return null;
        }
        try {
            List<Images> images = new ArrayList<>();
            rows.read(map, needed, (before, after) -> images.add(new Images(before, after)));
            return images;
        } catch (RuntimeException unreadable) {
            // The exception is not logged, since it may hold row data.
            return null;
        }
    }

    private boolean changes(@Nullable List<Images> updates, CascadeReach.Reach reach) {
        return updates == null
                || referenced(reach)
                        .anyMatch(column -> updates.stream()
                                .anyMatch(row -> !Objects.deepEquals(
                                        requireNonNull(row.before())[column], requireNonNull(row.after())[column])));
    }

    private IntStream referenced(CascadeReach.Reach reach) {
        List<String> columns = map == null ? List.of() : map.columns();
        return reach.key().parentColumns().stream()
                .mapToInt(column -> TableDefinition.indexOf(columns, column))
                .filter(index -> index >= 0);
    }

    private @Nullable Object @Nullable [] cut(@Nullable Object @Nullable [] row) {
        if (row == null || (row.length == kept.length && typesWithText.isEmpty())) {
            return row;
        }
        @Nullable Object[] values = new Object[kept.length];
        for (int i = 0; i < kept.length; i++) {
            values[i] = row[kept[i]];
        }
        typesWithText.forEach((i, type) -> {
            if (values[i] instanceof byte[] bytes) {
                values[i] = MariadbTypes.withText(type, bytes);
            }
        });
        return values;
    }

    private static long size(@Nullable Object @Nullable [] row) {
        long size = 0;
        for (int i = 0; row != null && i < row.length; i++) {
            size += row[i] instanceof String text
                    ? text.length()
                    : row[i] instanceof byte[] bytes ? bytes.length : Long.BYTES;
        }
        return size;
    }
}
