package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.Operation;
import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.mysql.cascade.CascadeReach.Effect;
import dev.observer.internal.mysql.cascade.CascadeReach.Link;
import dev.observer.internal.mysql.catalog.Cascade;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.log.ReadView;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Does to the child tables what InnoDB did. By the time the log shows a parent's delete its children are gone, but an older
 * read view still has them.
 *
 * <p>A cascade between a view's own two markers may or may not be in that view. With no older view it is a gap, but it is
 * still followed as far as is certain. Otherwise frequent cascades would spoil each new view in turn.
 */
public final class Cascades {

    /** Takes what is derived. */
    public interface DerivedRows {

        DerivedRows NONE = new DerivedRows() {
            @Override
            public void derived(TableName table, List<String> key, List<RowImages> rows) {}

            @Override
            public void missed(Set<Effect> effects, String reason) {}
        };

        /** The values are in the order of the table's columns. */
        void derived(TableName table, List<String> key, List<RowImages> rows) throws SQLException;

        void missed(Set<Effect> effects, String reason);
    }

    /** A parent whose children were asked of a view that may be later than its write. */
    private record Asked(Link link, Values parent) {}

    private final ChildTables children;
    private final ChildFinder finder;
    private final Set<Asked> asked = new HashSet<>();
    private final LoggedCycles cycles = new LoggedCycles();
    private long askedUntil;

    /** The relay's connection is used for the catalog. */
    public Cascades(MysqlConnection relay, HeldViews views, boolean derives, long marker) {
        this.finder = new ChildFinder(relay, views, relay.connector().driver().streamingFetchSize());
        this.children = new ChildTables(views, finder, derives, marker);
    }

    /** To be told of markers and DDL. */
    public ChildTables tables() {
        return children;
    }

    public LoggedCycles cycles() {
        return cycles;
    }

    /** Looks up the children of an event's rows together. Each must then be given to {@link #written}. */
    public void begin(TableName table, List<String> columns, List<RowImages> rows) throws SQLException {
        for (Link link : children.reach().from(table)) {
            RecentRows recent = children.recent(link.child());
            int[] referenced = Values.positions(columns, link.key().parentColumns());
            if (recent != null && Values.areAll(referenced)) {
                List<RowImages> acting =
                        rows.stream().filter(row -> acts(link, referenced, row)).toList();
                List<@Nullable Object[]> found = finder.prefetch(
                        link,
                        recent,
                        acting.stream()
                                .map(row -> Values.of(requireNonNull(row.before()), referenced))
                                .toList(),
                        children.marker());
                if (!found.isEmpty()
                        && acting.get(0).after() == null
                        && link.key().deletesChildren()) {
                    begin(
                            link.child(),
                            recent.columns(),
                            found.stream().map(row -> new RowImages(row, null)).toList());
                }
            }
        }
    }

    public void end() {
        finder.endEvent();
        children.keepWithinBudget();
    }

    private static boolean acts(Link link, int[] referenced, RowImages row) {
        @Nullable Object[] before = row.before();
        @Nullable Object[] after = row.after();
        if (before == null || !link.acts(after == null)) {
            return false;
        }
        Values old = Values.of(before, referenced);
        return !old.hasNull() && (after == null || !old.equals(Values.of(after, referenced)));
    }

    /** A row that the log has. It {@code cascades} unless its session had the checks off. */
    public void written(
            TableName table,
            List<String> columns,
            List<String> key,
            RowImages row,
            boolean cascades,
            DerivedRows output)
            throws SQLException {
        remember(table, key, row);
        if (cascades) {
            cascade(table, columns, row, output);
        }
    }

    /** Rows that the log has, but that cannot be read. */
    public void unreadable(TableName table, Operation operation, boolean cascades, DerivedRows output) {
        children.forget(table);
        if (cascades && operation != Operation.INSERT) {
            for (Link link : children.reach().from(table)) {
                miss(link, operation == Operation.DELETE, "the parent's rows cannot be read", output);
            }
        }
    }

    private void remember(TableName table, List<String> key, RowImages row) throws SQLException {
        RecentRows recent = children.recent(table);
        if (recent == null) {
            return;
        }
        recent.add(key, row, children.marker());
        if (children.marker() >= askedUntil && !asked.isEmpty()) {
            asked.clear();
        }
        @Nullable Object[] after = row.after();
        if (after == null || asked.isEmpty()) {
            return;
        }
        for (Link link : asked.stream()
                .map(Asked::link)
                .filter(one -> one.child().equals(table))
                .distinct()
                .toList()) {
            try {
                int[] positions = Values.positions(recent.columns(), link.key().columns());
                requireNotAsked(link, Values.areAll(positions) ? Values.of(after, positions) : null);
            } catch (UnderivableException spoiled) {
                miss(link, true, "", DerivedRows.NONE);
                miss(link, false, "", DerivedRows.NONE);
            }
        }
    }

    /** The view may have shown this later child as one of the earlier parent's. */
    private void requireNotAsked(Link link, @Nullable Values parent) throws SQLException, UnderivableException {
        if (parent == null || (!parent.hasNull() && asked.contains(new Asked(link, finder.collate(link, parent))))) {
            throw RecentRows.tooClose();
        }
    }

    private void cascade(TableName table, List<String> columns, RowImages row, DerivedRows output) throws SQLException {
        if (row.before() == null) {
            return;
        }
        for (Link link : children.reach().from(table)) {
            int[] referenced = Values.positions(columns, link.key().parentColumns());
            try {
                if (!Values.areAll(referenced)) {
                    throw new UnderivableException("the columns that it refers to are not known");
                }
                if (acts(link, referenced, row)) {
                    @Nullable Object[] after = row.after();
                    follow(
                            link,
                            Values.of(requireNonNull(row.before()), referenced),
                            after == null ? null : Values.of(after, referenced),
                            output);
                }
            } catch (UnderivableException unknown) {
                miss(link, row.after() == null, String.valueOf(unknown.getMessage()), output);
            }
        }
    }

    /** {@code next} is null if the parent is deleted. */
    private void follow(Link link, Values old, @Nullable Values next, DerivedRows output)
            throws SQLException, UnderivableException {
        RecentRows recent = children.recent(link.child());
        if (recent == null) {
            throw RecentRows.tooClose();
        }
        int[] positions = Values.positions(recent.columns(), link.key().columns());
        if (!Values.areAll(positions) || positions.length != old.items().length) {
            throw new UnderivableException("its columns are not known");
        }
        ChildFinder.Found found = finder.find(link, recent, old, children.marker());
        ReadView view = found.view();
        boolean certain = view == null || view.second() <= children.marker();
        if (view != null && !certain) {
            output.missed(
                    children.reach().effects(link, next == null),
                    reason(link, String.valueOf(RecentRows.tooClose().getMessage())));
            allowFor(view, link, next, found.inView());
        }
        DerivedRows onward = certain ? output : DerivedRows.NONE;
        if (!found.rows().isEmpty() && link.key().onDelete().equals(Cascade.UNKNOWN)) {
            throw new UnderivableException("the login may not see its rules");
        }
        List<RowImages> changes = changes(link, positions, old, next, found.rows());
        if (!changes.isEmpty()) {
            List<String> key = recent.isEmpty() ? finder.table(link).key() : recent.key();
            // All of them first, since one's cascade may reach another.
            for (RowImages change : changes) {
                remember(link.child(), key, change);
            }
            onward.derived(link.child(), key, changes);
            begin(link.child(), recent.columns(), changes);
            for (RowImages change : changes) {
                cascade(link.child(), recent.columns(), change, onward);
            }
        }
        if (view != null && !certain) {
            asked.add(new Asked(link, finder.collate(link, old)));
            askedUntil = view.second();
        }
    }

    /** If the view has the cascade already, the children are not found, and the images of their own children stay behind. */
    private void allowFor(ReadView view, Link link, @Nullable Values next, boolean viewIsEarlier)
            throws SQLException, UnderivableException {
        Set<Effect> onward = children.reach().onward(link, next == null);
        if (next != null) {
            requireNotAsked(link, onward.isEmpty() ? next : null);
        }
        for (Effect effect : children.reach().effects(link, next == null)) {
            RecentRows recent = requireNonNull(children.recent(effect.table()));
            recent.keepSince(view.first());
            if (!viewIsEarlier && onward.contains(effect)) {
                recent.doubt();
            }
        }
    }

    private List<RowImages> changes(
            Link link, int[] positions, Values old, @Nullable Values next, List<@Nullable Object[]> rows)
            throws SQLException, UnderivableException {
        if (rows.isEmpty() || (next == null && link.key().deletesChildren())) {
            return rows.stream().map(row -> new RowImages(row, null)).toList();
        }
        Values copied = link.key().onUpdate().equals("CASCADE") ? next : null;
        // InnoDB copies only the columns that have changed in the parent.
        int[] changed = IntStream.range(0, positions.length)
                .filter(i -> copied == null || !Objects.deepEquals(old.items()[i], copied.items()[i]))
                .toArray();
        ChildTable table = finder.table(link);
        ChildTable parent =
                copied == null ? null : finder.describe(link.key().parent()).orElse(null);
        for (int i : changed) {
            String column = link.key().columns().get(i);
            if (table.generatesFrom(column)
                    || (parent != null
                            && !table.storesLike(
                                    column, parent, link.key().parentColumns().get(i)))) {
                throw new UnderivableException("its column " + column
                        + " has another type than the parent's, or a generated column is made of it");
            }
        }
        List<RowImages> changes = new ArrayList<>();
        for (@Nullable Object[] row : rows) {
            @Nullable Object[] after = row.clone();
            Arrays.stream(changed).forEach(i -> after[positions[i]] = copied == null ? null : copied.items()[i]);
            if (!Arrays.deepEquals(row, after)) {
                changes.add(new RowImages(row, after));
            }
        }
        return changes;
    }

    private void miss(Link link, boolean parentDeleted, String why, DerivedRows output) {
        Set<Effect> effects = children.reach().effects(link, parentDeleted);
        effects.forEach(effect -> children.forget(effect.table()));
        output.missed(effects, reason(link, why));
    }

    private static String reason(Link link, String why) {
        return "foreign key " + link.key().name() + " may have cascaded from "
                + link.key().parent() + ", which the server leaves out of its binary log, and " + why;
    }
}
