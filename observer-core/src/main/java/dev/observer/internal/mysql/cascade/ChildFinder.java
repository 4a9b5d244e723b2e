package dev.observer.internal.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.entry.HeapSize;
import dev.observer.internal.mysql.cascade.CascadeReach.Link;
import dev.observer.internal.mysql.catalog.CatalogTable;
import dev.observer.internal.mysql.catalog.MysqlCatalog;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.log.ReadView;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the rows that refer to a parent at the relay's place, from a view and the images since. */
final class ChildFinder {

    /** For the rows that one event cascades to. They are all on the heap at once, with their entries. */
    private static final long BUDGET = Runtime.getRuntime().maxMemory() / 8;

    private static final int OVERHEAD = 400;
    private static final Set<Integer> DENIED = Set.of(1142, 1143);

    private final MysqlConnection catalog;
    private final HeldViews views;
    private final int fetchSize;
    private final Map<TableName, Optional<ChildTable>> tables = new HashMap<>();
    private final Map<TableName, Read> reads = new HashMap<>();
    private final Map<Source, Map<Values, List<@Nullable Object[]>>> fetched = new HashMap<>();
    private final Map<Source, UnderivableException> failures = new HashMap<>();
    private long bytes;

    /** When a table was last read, by the server's clock, and which columns. */
    record Read(long seconds, List<String> columns) {}

    /**
     * @param view null if it took none
     * @param inView whether the view itself had any
     */
    record Found(List<@Nullable Object[]> rows, @Nullable ReadView view, boolean inView) {}

    private record Source(ReadView view, Link link) {}

    ChildFinder(MysqlConnection catalog, HeldViews views, int fetchSize) {
        this.catalog = catalog;
        this.views = views;
        this.fetchSize = fetchSize;
    }

    void tablesChanged() {
        tables.clear();
    }

    void endEvent() {
        fetched.clear();
        failures.clear();
        bytes = 0;
    }

    /** Null unless it was read at that second or later. */
    @Nullable
    Read readSince(TableName table, long seconds) {
        Read read = reads.get(table);
        return read != null && read.seconds() >= seconds ? read : null;
    }

    Optional<ChildTable> describe(TableName name) throws SQLException {
        Optional<ChildTable> known = tables.get(name);
        if (known == null) {
            CatalogTable found = catalog.call(connection -> MysqlCatalog.table(connection, name))
                    .orElse(null);
            known = found == null ? Optional.empty() : Optional.of(new ChildTable(catalog, found));
            tables.put(name, known);
        }
        return known;
    }

    ChildTable table(Link link) throws SQLException, UnderivableException {
        ChildTable table = describe(link.child())
                .orElseThrow(
                        () -> new UnderivableException(link.child() + " has gone since, or the login may not see it"));
        table.require(link.key().columns());
        return table;
    }

    Values collate(Link link, Values parent) throws SQLException, UnderivableException {
        return table(link).collate(link.key().columns(), List.of(parent)).get(0);
    }

    /** The newest view first, and last the one whose markers the place lies between. */
    private List<ReadView> candidates(RecentRows recent, long marker) {
        return views.views().stream()
                .filter(view -> view.first() >= recent.since() && view.first() <= marker)
                .sorted(Comparator.comparing((ReadView view) -> view.second() > marker)
                        .thenComparing(view -> -view.first()))
                .toList();
    }

    Found find(Link link, RecentRows recent, Values parent, long marker) throws SQLException, UnderivableException {
        if (recent.isWhole() && recent.isEmpty()) {
            return new Found(List.of(), null, false);
        }
        ChildTable table = table(link);
        if (!table.enforcesKeys()) {
            return new Found(List.of(), null, false);
        }
        RecentRows.Collator collator = values -> table.collate(link.key().columns(), values);
        Values collated = collate(link, parent);
        if (recent.isWhole()) {
            return new Found(recent.overlay(link.key(), collator, collated, null, List.of()), null, false);
        }
        UnderivableException failure = RecentRows.tooClose();
        for (ReadView view : candidates(recent, marker)) {
            try {
                fetch(new Source(view, link), recent, List.of(parent));
                List<@Nullable Object[]> rows = requireNonNull(
                        requireNonNull(fetched.get(new Source(view, link))).get(collated));
                return new Found(recent.overlay(link.key(), collator, collated, view, rows), view, !rows.isEmpty());
            } catch (UnderivableException next) {
                failure = next;
            }
        }
        throw failure;
    }

    /** Asks for many parents' children at once, so that {@link #find} has them. Returns the rows that are new. */
    List<@Nullable Object[]> prefetch(Link link, RecentRows recent, List<Values> parents, long marker)
            throws SQLException {
        List<ReadView> candidates = recent.isWhole() || parents.isEmpty() ? List.of() : candidates(recent, marker);
        try {
            return candidates.isEmpty() ? List.of() : fetch(new Source(candidates.get(0), link), recent, parents);
        } catch (UnderivableException metAgainByFind) {
            return List.of();
        }
    }

    private List<@Nullable Object[]> fetch(Source source, RecentRows recent, List<Values> parents)
            throws SQLException, UnderivableException {
        UnderivableException failure = failures.get(source);
        if (failure != null) {
            throw failure;
        }
        ChildTable table = table(source.link());
        table.require(recent.columns());
        List<String> key = source.link().key().columns();
        Map<Values, List<@Nullable Object[]>> known = fetched.computeIfAbsent(source, unused -> new HashMap<>());
        List<Values> collated = table.collate(key, parents);
        Map<Values, Values> wanted = new LinkedHashMap<>();
        for (int i = 0; i < parents.size(); i++) {
            if (!known.containsKey(collated.get(i))) {
                wanted.put(collated.get(i), parents.get(i));
            }
        }
        if (wanted.isEmpty()) {
            return List.of();
        }
        try {
            List<@Nullable Object[]> rows = select(source, table, recent.columns(), List.copyOf(wanted.values()));
            int[] positions = Values.positions(recent.columns(), key);
            List<Values> owners = table.collate(
                    key, rows.stream().map(row -> Values.of(row, positions)).toList());
            if (!wanted.keySet().containsAll(owners)) {
                throw new UnderivableException("the server compares its values in a way that cannot be followed");
            }
            wanted.keySet().forEach(parent -> known.put(parent, new ArrayList<>()));
            for (int i = 0; i < rows.size(); i++) {
                requireNonNull(known.get(owners.get(i))).add(rows.get(i));
            }
            return rows;
        } catch (UnderivableException first) {
            failures.put(source, first);
            throw first;
        }
    }

    private List<@Nullable Object[]> select(Source source, ChildTable table, List<String> columns, List<Values> parents)
            throws SQLException, UnderivableException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        TableName child = source.link().child();
        views.hasRead(source.view());
        Deadline slow = Deadline.after(Duration.ofMillis(100));
        try {
            if (bytes > BUDGET
                    || !table.select(
                            source.view(),
                            columns,
                            source.link().key().columns(),
                            parents,
                            BUDGET / OVERHEAD + 1,
                            fetchSize,
                            row -> {
                                rows.add(row);
                                bytes += OVERHEAD + HeapSize.ofValue(row);
                                return bytes <= BUDGET;
                            })) {
                throw new UnderivableException("its rows are too many for the heap");
            }
            reads.put(child, new Read(views.serverSeconds(), columns));
            return rows;
        } catch (SQLException failure) {
            // Its message may hold row data.
            throw new UnderivableException(
                    DENIED.contains(failure.getErrorCode())
                            ? "the login lacks SELECT on " + child
                            : "no read view could show " + child + ", as after DDL that rebuilds it (error "
                                    + failure.getErrorCode() + ")");
        } finally {
            if (slow.hasPassed()) {
                // The relay's lock ends if its connection stays idle.
                catalog.call(connection -> connection.isValid(2));
            }
        }
    }
}
