package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.value.StoredLayout;
import dev.observer.internal.schema.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a streamed row's shape. The stream has its columns' names and types but not their numbers, and after another
 * client's DDL only those tell which is the key.
 */
final class LayoutResolver {

    /** The number of a column that is known only not to be part of the key. */
    private static final String OTHER = "0";

    private final Relation relation;
    private final StoredLayout layout;
    private final boolean partition;

    /** {@code layout} is the last that was made for the table before the row was written. */
    LayoutResolver(Relation relation, StoredLayout layout, boolean partition) {
        this.relation = relation;
        this.layout = layout;
        this.partition = partition;
    }

    /**
     * Null if the key cannot be told.
     *
     * @param types the name of each streamed column's type, or an empty one if the type has been dropped since
     * @param present the table's columns in the catalog, which may be ahead of the stream
     */
    PackedEntry.@Nullable EntryLayout shape(long layoutId, List<String> types, List<StoredLayout.Column> present) {
        List<StoredLayout.Column> numbered = numbered(present);
        if (numbered == null) {
            return null;
        }
        StoredLayout written = new StoredLayout(
                partition ? layout.table() : new TableName(relation.schema(), relation.table()),
                numbered.stream()
                        .map(column ->
                                new StoredLayout.Column(column.number(), column.name(), type(column.name(), types)))
                        .toList(),
                layout.keyNumbers());
        return new PackedEntry.EntryLayout(
                layoutId,
                written.equals(layout) ? null : written.shape(),
                written.names().equals(relation.columns()) ? null : StoredLayout.arrayOf(relation.columns()));
    }

    private String type(String column, List<String> types) {
        String type = types.get(relation.columns().indexOf(column));
        int known = layout.names().indexOf(column);
        return !type.isEmpty() ? type : known >= 0 ? layout.columns().get(known).type() : "text";
    }

    private @Nullable List<StoredLayout.Column> numbered(List<StoredLayout.Column> present) {
        List<List<StoredLayout.Column>> candidates = List.of(layout.columns(), present);
        // A partition may have its columns in an order of its own.
        return candidates.stream()
                .filter(columns -> names(columns).equals(relation.columns()))
                .findFirst()
                .or(() -> candidates.stream()
                        .filter(columns ->
                                partition && Set.copyOf(names(columns)).equals(Set.copyOf(relation.columns())))
                        .findFirst())
                .orElseGet(this::inferred);
    }

    /** For a table that was altered both before and after the row was written. */
    private @Nullable List<StoredLayout.Column> inferred() {
        String[] numbers = new String[relation.columns().size()];
        Arrays.fill(numbers, OTHER);
        for (int was = 0; was < layout.columns().size(); was++) {
            String number = layout.columns().get(was).number();
            if (layout.keyNumbers().contains(number)) {
                int now = positionOf(was);
                if (now < 0 || !numbers[now].equals(OTHER)) {
                    return null;
                }
                numbers[now] = number;
            }
        }
        return IntStream.range(0, numbers.length)
                .mapToObj(i ->
                        new StoredLayout.Column(numbers[i], relation.columns().get(i), ""))
                .toList();
    }

    /** Columns never change their order and new ones come last, so a column can only move forward, past dropped ones. */
    private int positionOf(int was) {
        List<String> before = layout.names();
        List<String> after = relation.columns();
        int byName = after.indexOf(before.get(was));
        if (partition || (byName >= 0 && byName == was)) {
            return byName;
        }
        if (was < after.size() && before.subList(0, was).equals(after.subList(0, was))) {
            return was;
        }
        boolean onlyDropped = byName >= 0
                && byName < was
                && after.subList(0, byName)
                        .equals(before.subList(0, was).stream()
                                .filter(after::contains)
                                .toList());
        return onlyDropped ? byName : -1;
    }

    private static List<String> names(List<StoredLayout.Column> columns) {
        return columns.stream().map(StoredLayout.Column::name).toList();
    }
}
