package dev.observer.internal.sqlite.trigger;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UniqueKey;
import java.util.List;
import java.util.Optional;

/** The conditions by which a trigger compares its OLD or NEW row with what the table holds at that moment. */
final class RowLookups {

    private static final String STORED = "stored";

    private final String source;
    private final Table table;
    private final Layout layout;
    private final List<UniqueKey.Part> primaryKey;

    /** {@code source} is the table's name as the trigger must write it. */
    RowLookups(String source, Table table, Layout layout, List<UniqueKey> keys) {
        this.source = source;
        this.table = table;
        this.layout = layout;
        this.primaryKey = keys.stream()
                .filter(UniqueKey::primary)
                .flatMap(key -> key.parts().stream())
                .toList();
    }

    /** Whether the table has the row just as it is. */
    String holds(String row) {
        String values = layout.columns().isEmpty() ? "1" : values(STORED) + " IS " + values(row);
        return exists(sameRowId(row).or(() -> sameKey(row)).orElse("1") + " AND " + values);
    }

    /** Whether the table has any row with its key. */
    String holdsKeyOf(String row) {
        Optional<String> key = layout.key().isEmpty() ? Optional.empty() : sameKey(row);
        return exists(key.or(() -> sameRowId(row)).or(() -> sameKey(row)).orElse("0"));
    }

    private Optional<String> sameRowId(String row) {
        return table.rowIdName().map(name -> equal(name, row));
    }

    // The index's collation finds the row, and listeners tell keys apart by their exact values.
    private Optional<String> sameKey(String row) {
        return primaryKey.stream()
                .map(part -> {
                    String equal = equal(table.columns().get(part.column()).name(), row);
                    return equal + " COLLATE " + SqlText.quote(part.collation()) + " AND " + equal + " COLLATE BINARY";
                })
                .reduce((left, right) -> left + " AND " + right);
    }

    private static String equal(String column, String row) {
        return STORED + "." + SqlText.quote(column) + " = " + row + "." + SqlText.quote(column);
    }

    private String values(String row) {
        return layout.columns().stream()
                .map(column -> row + "." + SqlText.quote(column))
                .collect(joining(",", "(", ")"));
    }

    private String exists(String condition) {
        return "EXISTS (SELECT 1 FROM " + source + " AS " + STORED + " WHERE " + condition + ")";
    }
}
