package dev.observer.internal.engine;

import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.Subscription;
import dev.observer.internal.delivery.Dispatcher;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.durable.SnapshotFile;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.Coalescer;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.LogFeed;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.state.Snapshots;
import dev.observer.internal.state.StaleTables;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Gives live listeners the existing rows and then exactly the changes that those do not reflect, and sends a table
 * again whenever their copy of it may have gone wrong.
 *
 * <p>It subscribes first and reads the tables afterwards, so nothing falls in between. What both have is left out of
 * the subscription by its position.
 */
public final class LiveSnapshot implements Subscription {

    private static final Log LOG = LogFactory.getLog(LiveSnapshot.class);
    private static final Duration BETWEEN_RETRIES = Duration.ofSeconds(1);

    private static final Duration LONGEST_DELAY = Duration.ofHours(1);

    /** DDL can make a snapshot fail as it begins. */
    private static final int ATTEMPTS = 3;

    private final Engine engine;
    private final String description;
    private final List<Member> members;
    private final LiveCopy copy;
    private final int maxRows;
    private final boolean coalesces;

    /** Held for each call of a listener and for a whole load, which need not be on the delivery thread. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile List<Subscription> subscriptions = List.of();
    private volatile boolean closed;
    private int loads;

    private boolean loading;
    private boolean retrying;

    /** The tables on whose rows a listener has failed. They are loaded again after a delay, and their changes go on meanwhile. */
    private StaleTables failed = StaleTables.NONE;

    private Duration delay = BETWEEN_RETRIES;

    /**
     * One of the listeners that share the snapshot.
     *
     * @param root if it takes keys, the one of its tables whose rows it is sent
     */
    public record Member(TableFilter tables, @Nullable TablePattern root, Listener listener) {

        TableFilter copied() {
            return root == null ? tables : new TableFilter(List.of(root), tables.excluded());
        }

        /** Whether the event concerns only tables that it includes, of which it holds no copy. */
        boolean onlyIncludes(DatabaseEvent event) {
            return root != null && !event.affects(root.toString());
        }

        /** Only a snapshot's signal can tell it to drop the keys that a truncate has taken. */
        boolean losesKeysBy(DatabaseEvent event) {
            return root != null
                    && event instanceof RowChange change
                    && change.operation() == Operation.TRUNCATE
                    && !onlyIncludes(event);
        }
    }

    public LiveSnapshot(Engine engine, String description, List<Member> members, boolean perTable, int maxRows) {
        this.engine = engine;
        this.description = description;
        this.members = members;
        this.copy = new LiveCopy(perTable);
        this.maxRows = maxRows;
        this.coalesces = members.stream().anyMatch(member -> member.listener().coalesces());
    }

    /** Loads on the caller's thread, unless the listeners are up to date. The engine must have been started. */
    public void start() {
        lock.lock();
        try {
            if (loads == 0) {
                // This is what starts an engine that had nothing to observe.
                subscribeAnew();
            }
            loadIfDue();
            // The load may itself have met a gap.
            reload();
        } catch (SQLException failure) {
            throw engine.failed("read the existing rows for " + description, failure);
        } finally {
            lock.unlock();
        }
    }

    private boolean isDue() {
        return copy.isStale() && isOpen();
    }

    private boolean isOpen() {
        return !closed && engine.lifecycle().isActive();
    }

    private void loadIfDue() throws SQLException {
        if (!isDue()) {
            return;
        }
        boolean complete = false;
        loading = true;
        StaleTables due = copy.beginLoad();
        try {
            load(engine.requireCapture(description), due);
            complete = true;
        } finally {
            loading = false;
            copy.markStale(complete ? StaleTables.NONE : due);
        }
    }

    private void load(Capture capture, StaleTables due) throws SQLException {
        if (due.all()) {
            loads++;
            subscribeAnew();
        }
        Dispatcher dispatcher = new Dispatcher(engine.events());
        members.forEach(member -> dispatcher.add(member.tables(), new Gate(member)));
        Selection own = selection(capture, Member::copied);
        List<TableName> named = due.named().stream()
                .filter(table -> own.observes(table, capture.naming()))
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
        Selection selection = due.all() ? own : SnapshotFile.only(named, own);
        try (SnapshotFile rows = read(capture, selection)) {
            // Those that were dropped or renamed too, since a listener may still hold their rows.
            List<TableName> tables = Stream.concat(rows.tables().stream(), named.stream())
                    .distinct()
                    .toList();
            deliver(dispatcher, List.of(rows.signal(SnapshotSignal.Kind.STARTED, tables)));
            for (Chunk chunk = rows.next(); chunk != null; chunk = rows.next()) {
                deliver(dispatcher, List.of(chunk));
            }
            deliver(dispatcher, List.of(rows.signal(SnapshotSignal.Kind.FINISHED, tables)));
            copy.endLoad(
                    due.all(),
                    tables,
                    rows.bookmark().seen().isEmpty()
                            ? rows.bookmark().position()
                            : catchUp(
                                    capture.storage().orElseThrow().log(),
                                    rows.bookmark(),
                                    due.all() ? selection(capture, Member::tables) : selection,
                                    dispatcher));
        }
    }

    // The new ones first, so that the tables are observed without a break.
    private void subscribeAnew() {
        List<Subscription> earlier = subscriptions;
        List<Subscription> fresh = new ArrayList<>();
        try {
            members.forEach(member -> fresh.add(engine.registrations().subscribe(member.tables(), new Gate(member))));
        } finally {
            subscriptions = List.copyOf(fresh);
            earlier.forEach(Subscription::close);
        }
    }

    private Selection selection(Capture capture, Function<Member, TableFilter> tables) {
        Selection all = engine.selection();
        List<TableFilter> filters = members.stream().map(tables).toList();
        return filters.stream().anyMatch(filter -> filter.included().isEmpty())
                ? all.narrowedTo(TableFilter.ANY, capture.naming())
                : new Selection(filters, all.excluded(), all.keysOnly(), all.hidden());
    }

    private SnapshotFile read(Capture capture, Selection selection) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                Snapshots snapshots = capture.snapshots();
                List<TableName> tables =
                        snapshots.layouts(selection).stream().map(Layout::table).toList();
                return new SnapshotFile(snapshots, tables, selection, maxRows);
            } catch (SQLException failure) {
                if (attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    /** Only the log can tell which of the transactions after the bookmark a snapshot held, so those come from there. */
    private LogPosition catchUp(ChangeLog log, Bookmark bookmark, Selection selection, Dispatcher dispatcher)
            throws SQLException {
        LogPosition head = log.head();
        LogFeed feed = new LogFeed(log, bookmark, () -> selection, maxRows);
        Coalescer net = new Coalescer(maxRows, entry -> true);
        while (true) {
            LogFeed.Page page = feed.next();
            if (coalesces) {
                net.add(page.chunks());
                for (List<Chunk> batch = net.next(); !batch.isEmpty(); batch = net.next()) {
                    deliver(dispatcher, batch);
                }
            } else {
                deliver(dispatcher, page.chunks());
            }
            LogPosition reached = page.reached();
            if (reached != null && (page.atEnd() || reached.covers(head))) {
                return reached;
            }
        }
    }

    private void deliver(Dispatcher dispatcher, List<Chunk> chunks) throws SQLException {
        if (!isOpen()) {
            throw new SQLException("it was stopped during a snapshot");
        }
        dispatcher.dispatch(chunks, () -> {});
    }

    /** No event may follow that would prompt another attempt, so a thread of its own makes those. */
    private void reload() {
        if (loading || retrying) {
            return;
        }
        Throwable failure = tryLoad();
        if (isDue()) {
            if (failure != null) {
                LOG.error(
                        "Could not read the existing rows for " + description
                                + ", which hears no change until that has worked. It is tried again every second.",
                        failure);
            }
            engine.workers().start("snapshot", this::retry);
            retrying = true;
        }
    }

    private @Nullable Throwable tryLoad() {
        try {
            loadIfDue();
            return null;
        } catch (SQLException | RuntimeException failure) {
            return failure;
        }
    }

    private void retry() {
        for (boolean again = true; again; ) {
            LockSupport.parkNanos(BETWEEN_RETRIES.toNanos());
            lock.lock();
            try {
                if (tryLoad() == null && !copy.isStale()) {
                    LOG.info("The existing rows for " + description + " have been read again.");
                }
                again = isDue();
                retrying = again;
            } finally {
                lock.unlock();
            }
        }
    }

    private void noteFailure(StaleTables tables) {
        if (failed.isEmpty() && !tables.isEmpty()) {
            Deadline deadline = Deadline.after(delay);
            engine.workers().start("snapshot", () -> reloadFailed(deadline));
        }
        failed = failed.plus(tables);
    }

    /** A row that always fails is tried less and less often. */
    private void reloadFailed(Deadline deadline) {
        while (isOpen() && !deadline.hasPassed()) {
            LockSupport.parkNanos(BETWEEN_RETRIES.toNanos() / 10);
        }
        lock.lock();
        try {
            copy.markStale(failed);
            failed = StaleTables.NONE;
            delay = Collections.min(List.of(delay.multipliedBy(2), LONGEST_DELAY));
            reload();
            delay = failed.isEmpty() ? BETWEEN_RETRIES : delay;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        subscriptions.forEach(Subscription::close);
    }

    /** Stands before a listener for one load and for what follows it. */
    private final class Gate implements Listener {

        private final Member member;
        private final Listener listener;
        private final int load = loads;

        /** The tables of the rows that it has been offered since its last flush, which it may be holding back. */
        private final Set<TableName> unflushed = new HashSet<>();

        Gate(Member member) {
            this.member = member;
            this.listener = member.listener();
        }

        @Override
        public boolean wants(RowChange change) {
            lock.lock();
            try {
                if (load != loads || !copy.wants(change)) {
                    return false;
                }
                unflushed.add(new TableName(change.schema(), change.table()));
                return listener.wants(change);
            } catch (RuntimeException failure) {
                fail(change, failure);
                return false;
            } finally {
                lock.unlock();
            }
        }

        @Override
        public boolean hears(Operation operation) {
            return listener.hears(operation);
        }

        @Override
        public boolean isCalledWith(RowChange change) {
            return listener.isCalledWith(change);
        }

        @Override
        public void on(DatabaseEvent event) {
            call(event, () -> {
                if (member.losesKeysBy(event)) {
                    copy.markStale(copy.tablesOf(event));
                }
                if ((load == loads || !(event instanceof SchemaChange))
                        && (member.onlyIncludes(event) || copy.follow(event))) {
                    listener.on(event);
                }
            });
        }

        @Override
        public boolean coalesces() {
            return coalesces;
        }

        @Override
        public void transactionEnded() {
            call(null, listener::transactionEnded);
        }

        @Override
        public void flush() {
            call(null, listener::flush);
            call(null, unflushed::clear);
            call(null, LiveSnapshot.this::reload);
        }

        private void call(@Nullable DatabaseEvent event, Runnable call) {
            lock.lock();
            try {
                call.run();
            } catch (RuntimeException | Error failure) {
                fail(event, failure);
            } finally {
                lock.unlock();
            }
        }

        private void fail(@Nullable DatabaseEvent event, Throwable failure) {
            engine.liveCalls().failed(listener, event, failure);
            noteFailure(event instanceof SnapshotSignal ? copy.tablesOf(event) : StaleTables.unsent(unflushed));
        }

        @Override
        public String toString() {
            return listener.toString();
        }
    }
}
