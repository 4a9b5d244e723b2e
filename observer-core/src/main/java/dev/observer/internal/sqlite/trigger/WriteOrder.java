package dev.observer.internal.sqlite.trigger;

import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.NestedWrites;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.RowSize;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.sqlite.core.Codes;

/**
 * Puts the changes of each row in the order in which they were written.
 *
 * <p>A table with {@link NestedWrites} logs each update and delete twice: when it begins and when it ends. A change of the
 * same row between the two either still finds the old values, and then gives the outer change its true ones; or it shows
 * that the outer change has been written, and then that is published first. A change that begins may never end, as when it
 * is ignored. Whatever does not add up is a gap.
 */
final class WriteOrder {

    /** SQLite's limit on nested triggers. Any more are changes that were ignored. */
    private static final int MOST_OPEN = 1000;

    private final RawConnection sql;
    private final EntryCollector collector;
    private final Consumer<LoggedChange> published;
    /** The innermost comes first. */
    private final Deque<OpenChange> open = new ArrayDeque<>();

    private final Set<TableName> inexact = new LinkedHashSet<>();
    private long openBytes;

    WriteOrder(RawConnection sql, EntryCollector collector, Consumer<LoggedChange> published) {
        this.sql = sql;
        this.collector = collector;
        this.published = published;
    }

    void add(LoggedChange change) throws SQLException {
        if (change.size() > RowSize.LIMIT) {
            if (!change.has(ChangeRows.BEGINS) || change.has(ChangeRows.MAY_FAIL)) {
                collector.gap(List.of(change.layout().table()), "a change is larger than " + RowSize.describeLimit());
            }
            open.removeIf(each -> each.begun().layout().equals(change.layout()));
            openBytes = open.stream().mapToLong(each -> each.begun().size()).sum();
        } else if (change.has(ChangeRows.BEGINS)) {
            begin(change);
        } else if (change.has(ChangeRows.ENDS)) {
            end(change);
        } else {
            doubt(change, change.has(ChangeRows.OUTDATED));
            publish(change);
        }
    }

    /** Ends a run of statements, and returns the tables whose changes were not all exact. */
    Set<TableName> finish() throws SQLException {
        while (!open.isEmpty()) {
            abandon(open.removeFirst());
        }
        Set<TableName> tables = new LinkedHashSet<>(inexact);
        inexact.clear();
        return tables;
    }

    private void begin(LoggedChange change) throws SQLException {
        doubt(change, change.has(ChangeRows.OUTDATED));
        List<@Nullable Object> identity = change.identity(change.before());
        OpenChange cause = innermost(each -> each.explains(identity, change.before()));
        if (cause != null) {
            publish(cause.publish(change.before()));
        }
        open.addFirst(new OpenChange(change));
        openBytes += change.size();
        while (open.size() > MOST_OPEN || openBytes > 2 * RowSize.LIMIT) {
            abandon(open.removeLast());
        }
    }

    private void end(LoggedChange change) throws SQLException {
        OpenChange ended = innermost(each -> each.isEndedBy(change));
        if (ended == null) {
            doubt(change, true);
            publish(change);
            return;
        }
        while (!ended.equals(open.getFirst())) {
            // A failure would have ended the outer change too, so these were ignored.
            OpenChange ignored = open.removeFirst();
            openBytes -= ignored.begun().size();
            doubt(ignored.begun(), ignored.published() != null);
        }
        open.removeFirst();
        openBytes -= ended.begun().size();
        LoggedChange early = ended.published();
        if (early != null) {
            doubt(change, !Arrays.deepEquals(early.after(), change.after()));
        } else {
            doubt(change, change.has(ChangeRows.OUTDATED) || ended.row() == null);
            publish(ended.row() == null ? change : change.with(ended.row(), change.after()));
        }
    }

    private void publish(LoggedChange change) {
        if (!open.isEmpty()) {
            List<@Nullable Object> from = change.identity(change.before());
            List<@Nullable Object> to = change.identity(change.after());
            OpenChange cause = to == null || to.equals(from) ? null : innermost(each -> each.frees(to));
            if (cause != null) {
                publish(cause.publish(cause.expected()));
            }
            open.forEach(each -> each.follow(from, to, change.after()));
        }
        collector.add(change.toEntry(collector.nextOrdinal()));
        published.accept(change);
    }

    private void abandon(OpenChange change) throws SQLException {
        LoggedChange begun = change.begun();
        openBytes -= begun.size();
        @Nullable Object[] row = change.row();
        doubt(
                begun,
                change.published() != null
                        || (begun.has(ChangeRows.MAY_FAIL) && row != null && !isInTable(begun, row)));
    }

    private boolean isInTable(LoggedChange change, @Nullable Object[] row) throws SQLException {
        Layout layout = change.layout();
        List<String> columns =
                new ArrayList<>(layout.columns().stream().map(SqlText::quote).toList());
        List<@Nullable Object> values = new ArrayList<>(Arrays.asList(row));
        if (layout.key().isEmpty() && change.rowId() != null) {
            columns.add("_rowid_");
            values.add(change.rowId());
        }
        boolean[] found = {false};
        try {
            sql.read(
                    "SELECT 1 FROM "
                            + SqlText.quote(
                                    layout.table().schema(), layout.table().table()) + " WHERE ("
                            + String.join(",", columns) + ") IS "
                            + columns.stream().map(column -> "?").collect(Collectors.joining(",", "(", ")")),
                    statement -> found[0] = true,
                    values.toArray());
        } catch (SQLException failure) {
            // Later DDL has dropped the table or a column, so that there is no telling.
            if (failure.getErrorCode() != Codes.SQLITE_ERROR) {
                throw failure;
            }
        }
        return found[0];
    }

    private @Nullable OpenChange innermost(Predicate<OpenChange> test) {
        return open.stream().filter(test).findFirst().orElse(null);
    }

    private void doubt(LoggedChange change, boolean isInexact) {
        if (isInexact) {
            inexact.add(change.layout().table());
        }
    }
}
