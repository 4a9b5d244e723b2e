package dev.observer.internal.mysql.stream;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.value.MariadbTypes;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one observed table into entries. */
final class TableRows {

    static final String UNREADABLE =
            "its rows in the binary log are partial, too large for the heap, or of a kind that cannot be read."
                    + " Check binlog_row_image, binlog_row_metadata and the warnings at start-up."
                    + " If MariaDB leaves out a generated column, exclude that";

    private final Layout layout;
    private final int[] kept;

    /** By their positions in the layout, the types whose text the bytes alone do not give. */
    private final Map<Integer, String> typesWithText = new HashMap<>();

    /** The rows will have their values in the order of {@code columns}. */
    TableRows(List<String> columns, Layout layout, TableDefinition definition) {
        this.layout = layout;
        this.kept = layout.columns().stream().mapToInt(columns::indexOf).toArray();
        for (int i = 0; i < kept.length; i++) {
            String type = definition.typeOf(layout.columns().get(i));
            if (MariadbTypes.hasText(type)) {
                typesWithText.put(i, type);
            }
        }
    }

    static TableRows of(KnownTables known, TableName name, TableDefinition shape, List<String> key)
            throws SQLException {
        return new TableRows(
                shape.columns(),
                Layout.of(name, known.visible(shape), key, !known.claims().wantsValuesOf(name)),
                known.withTypes(name, shape));
    }

    List<String> columns() {
        return layout.columns();
    }

    void add(RowImages row, Instant at, Map<String, String> context, DecodedQueue output) {
        output.add(
                ordinal -> new Entry.Change(
                        ordinal, at, layout, row.operation(), cut(row.before()), cut(row.after()), null, context),
                size(row.before()) + size(row.after()));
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
