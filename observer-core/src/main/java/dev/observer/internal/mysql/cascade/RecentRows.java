package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.log.ReadView;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the log has shown of a child table since the oldest view began: the images to lay over a view's rows. */
final class RecentRows {

    private static final int OVERHEAD = 160;

    private final List<Image> log = new ArrayList<>();
    private final Map<Values, Image> latest = new HashMap<>();
    private final Map<Cascade, Index> indexes = new HashMap<>();
    private List<String> columns;
    private List<String> key = List.of();
    private int[] keyPositions = {};
    private long since;
    private boolean whole;
    private long bytes;
    private long count;
    private long doubtedBefore;

    /** A row that has come or gone after a marker. Without a key, the whole row is its id. */
    @SuppressWarnings("ArrayRecordComponent")
    record Image(Values id, @Nullable Object[] row, boolean present, long marker, long number) {}

    /** Gives for each of a foreign key's values one that is equal wherever the server takes them for equal. */
    interface Collator {
        List<Values> collate(List<Values> values) throws SQLException;
    }

    /** Filled only when a parent is written, since text takes the server's help. */
    private static final class Index {
        final Map<Values, List<Image>> images = new HashMap<>();
        int next;
    }

    /**
     * @param since the marker from which no write is missing
     * @param whole whether the table is empty now, so that the images need no view
     */
    RecentRows(List<String> columns, long since, boolean whole) {
        this.columns = columns;
        this.since = since;
        this.whole = whole;
    }

    List<String> columns() {
        return columns;
    }

    /** Empty also where nothing has been written. */
    List<String> key() {
        return key;
    }

    long since() {
        return since;
    }

    boolean isWhole() {
        return whole;
    }

    boolean isEmpty() {
        return log.isEmpty();
    }

    /** Whether it has rows without a key of which the view cannot tell whether it has them. */
    boolean isUncertainIn(ReadView view) {
        return key.isEmpty()
                && log.stream().anyMatch(image -> image.marker() >= view.first() && image.marker() < view.second());
    }

    long bytes() {
        return bytes;
    }

    void add(List<String> keyColumns, RowImages change, long marker) {
        if (!key.equals(keyColumns)) {
            if (!log.isEmpty()) {
                forget(marker);
            }
            key = keyColumns;
            keyPositions = Values.positions(columns, key);
        }
        @Nullable Object[] before = change.before();
        @Nullable Object[] after = change.after();
        if (before != null && (after == null || !idOf(before).equals(idOf(after)))) {
            append(new Image(idOf(before), before, false, marker, count++));
        }
        if (after != null) {
            append(new Image(idOf(after), after, true, marker, count++));
        }
    }

    private Values idOf(@Nullable Object[] row) {
        return key.isEmpty() ? new Values(row) : Values.of(row, keyPositions);
    }

    private void append(Image image) {
        log.add(image);
        bytes += OVERHEAD + HeapSize.ofValue(image.row());
        if (!key.isEmpty()) {
            latest.put(image.id(), image);
        }
    }

    private boolean isCurrent(Image image) {
        return key.isEmpty() || requireNonNull(latest.get(image.id())).number() == image.number();
    }

    /**
     * The rows that refer to a parent now.
     *
     * @param parent its key, collated
     * @param view null if the images are whole
     * @param inView the view's rows that refer to it
     */
    List<@Nullable Object[]> overlay(
            Cascade link, Collator collator, Values parent, @Nullable ReadView view, List<@Nullable Object[]> inView)
            throws SQLException, UnderivableException {
        long first = view == null ? Long.MIN_VALUE : view.first();
        List<Image> images = index(link, collator).getOrDefault(parent, List.of()).stream()
                .filter(image -> image.marker() >= first && isCurrent(image))
                .toList();
        if (key.isEmpty()) {
            return counted(images, view == null ? first : view.second(), inView);
        }
        List<@Nullable Object[]> rows = new ArrayList<>();
        Set<Values> replaced = new HashSet<>();
        for (@Nullable Object[] row : inView) {
            Image image = latest.get(idOf(row));
            if (image == null || image.marker() < first) {
                rows.add(row);
            } else {
                replaced.add(new Values(row));
            }
        }
        for (Image image : images) {
            if (image.present()) {
                if (image.number() < doubtedBefore && !replaced.contains(new Values(image.row()))) {
                    throw tooClose();
                }
                rows.add(image.row());
            }
        }
        return rows;
    }

    /** Rows without a key can only be counted, so it must be certain that the view lacks each write. */
    private List<@Nullable Object[]> counted(List<Image> images, long second, List<@Nullable Object[]> inView)
            throws UnderivableException {
        Map<Values, Integer> copies = new LinkedHashMap<>();
        inView.forEach(row -> copies.merge(new Values(row), 1, Integer::sum));
        for (Image image : images) {
            if (image.marker() < second || image.number() < doubtedBefore) {
                throw tooClose();
            }
            copies.merge(image.id(), image.present() ? 1 : -1, Integer::sum);
        }
        List<@Nullable Object[]> rows = new ArrayList<>();
        copies.forEach((row, times) -> rows.addAll(Collections.nCopies(Math.max(0, times), row.items())));
        return rows;
    }

    static UnderivableException tooClose() {
        return new UnderivableException(
                "no read view was old enough to show its children, as after downtime or another client's DDL");
    }

    private Map<Values, List<Image>> index(Cascade link, Collator collator) throws SQLException {
        Index index = indexes.computeIfAbsent(link, unused -> new Index());
        int[] positions = Values.positions(columns, link.columns());
        List<Image> fresh = log.subList(index.next, log.size()).stream()
                .filter(image -> (image.present() || key.isEmpty())
                        && isCurrent(image)
                        && !Values.of(image.row(), positions).hasNull())
                .toList();
        List<Values> parents = collator.collate(
                fresh.stream().map(image -> Values.of(image.row(), positions)).toList());
        for (int i = 0; i < fresh.size(); i++) {
            index.images
                    .computeIfAbsent(parents.get(i), unused -> new ArrayList<>())
                    .add(fresh.get(i));
        }
        index.next = log.size();
        return index.images;
    }

    /** The images so far may be out of date, and count only where a view bears them out. */
    void doubt() {
        doubtedBefore = count;
        whole &= log.isEmpty();
    }

    /** Only views that begin at this marker or later are of use from now on. */
    void keepSince(long marker) {
        if (marker >= since) {
            since = marker;
            whole = false;
            refill(log.stream()
                    .filter(image -> image.marker() >= marker && isCurrent(image))
                    .toList());
        }
    }

    /** Drops the images that later ones have replaced. */
    void compact() {
        refill(log.stream().filter(this::isCurrent).toList());
    }

    /** A write after this marker is missing. */
    void forget(long marker) {
        keepSince(marker + 1);
    }

    /** {@code newName} is empty for a dropped column. An added one is null in the images. */
    void reshape(List<String> next, UnaryOperator<String> newName, long marker) {
        int[] from = Values.positions(columns.stream().map(newName).toList(), next);
        if (key.stream().map(newName).anyMatch(column -> TableDefinition.indexOf(next, column) < 0)) {
            forget(marker);
        }
        List<Image> images = log.stream().filter(this::isCurrent).toList();
        columns = next;
        key = images.isEmpty() ? List.of() : key.stream().map(newName).toList();
        keyPositions = Values.positions(columns, key);
        refill(images.stream()
                .map(image -> {
                    @Nullable Object[] row = new Object[from.length];
                    Arrays.setAll(row, i -> from[i] < 0 ? null : image.row()[from[i]]);
                    return new Image(idOf(row), row, image.present(), image.marker(), image.number());
                })
                .toList());
    }

    private void refill(List<Image> images) {
        log.clear();
        latest.clear();
        indexes.clear();
        bytes = 0;
        images.forEach(this::append);
    }
}
