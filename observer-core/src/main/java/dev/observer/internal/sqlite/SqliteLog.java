package dev.observer.internal.sqlite;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.durable.ConsumerRecord;
import dev.observer.internal.durable.ConsumerStore;
import dev.observer.internal.durable.DurableLog;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.table.Fragment;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The log in the file, for durable consumers. */
final class SqliteLog implements DurableLog {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final CaptureContext context;
    private final ChangeLog changes;
    private final Journal journal;
    private final OwnConnection connection;
    private final JournalUpkeep upkeep;
    private final SqliteSnapshot snapshots;

    private final ConsumerLocks locks;
    private final ConsumerStore store;

    SqliteLog(
            CaptureContext context,
            Shared shared,
            OwnConnection connection,
            JournalUpkeep upkeep,
            SqliteSnapshot snapshots,
            ChangeLog changes,
            String path) {
        this.context = context;
        this.changes = changes;
        this.journal = shared.journal();
        this.connection = connection;
        this.upkeep = upkeep;
        this.snapshots = snapshots;

        this.locks = new ConsumerLocks(path, context.settings().prefix());
        this.store = new ConsumerStore(
                journal.tables().sql("@meta"),
                journal.tables().sql("@consumer"),
                journal.tables().sql("@dead_letter"));
    }

    @Override
    public ChangeLog changes() {
        return changes;
    }

    @Override
    public ConsumerStore store() {
        return store;
    }

    @Override
    public String name(MessageTable table) {
        return SqliteMessageTables.name(context.settings().prefix(), table);
    }

    @Override
    public boolean exists() throws SQLException {
        return connection.read(sql -> journal.tables().metaIfAny(sql) != null);
    }

    @Override
    public String identity() throws SQLException {
        return connection.read(journal.tables()::identity);
    }

    @Override
    public Place head() throws SQLException {
        return connection.read(journal.tables()::meta).end();
    }

    @Override
    public String witness(long transaction) throws SQLException {
        ChangeLog.Bounds bounds = changes.bounds(transaction);
        return bounds == null ? "" : bounds.fingerprint();
    }

    @Override
    public Progress news() {
        return journal.news();
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        registerLater(consumer, work);
        upkeep.runErrands(true);
    }

    /** A new consumer starts before the transaction that takes this along. */
    void registerLater(ConsumerSpec consumer, Registrar work) {
        journal.later(holder(consumer.name()), sql -> {
            journal.claims()
                    .put(
                            sql,
                            holder(consumer.name()),
                            consumer.within(context.selection().get()),
                            null);
            return work.store(sql.connection(), journal.tables().meta(sql).end());
        });
    }

    @Override
    public void remove(String name) throws SQLException {
        writeNow(sql -> {
            journal.claims().drop(sql, holder(name));
            return store.remove(sql.connection(), name);
        });
    }

    @Override
    public boolean hold(String name) throws SQLException {
        return locks.hold(name);
    }

    /** It needs no new token: a holder keeps its lock until it has stopped, or has died. */
    @Override
    public @Nullable ConsumerRecord adopt(String name) throws SQLException {
        upkeep.runErrands(false);
        return read(own -> Optional.ofNullable(store.find(own, name))).orElse(null);
    }

    @Override
    public void release(String name) throws SQLException {
        try {
            Deadline deadline = Deadline.after(Duration.ofSeconds(1));
            while (!upkeep.runErrands(true) && journal.exists() && !deadline.hasPassed()) {
                LockSupport.parkNanos(10_000_000);
            }
        } finally {
            locks.release(name);
        }
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return connection.read(sql -> work.apply(sql.connection()));
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        return writeNow(sql -> work.apply(sql.connection()));
    }

    private <T> T writeNow(SqlFunction<Native, T> work) throws SQLException {
        AtomicReference<T> result = new AtomicReference<>();
        Errands.Errand errand = journal.later(result, sql -> {
            result.set(work.apply(sql));
            return true;
        });
        try {
            for (Deadline deadline = Deadline.after(PATIENCE); !deadline.hasPassed(); ) {
                upkeep.runErrands(true);
                if (isDone(errand)) {
                    return requireNonNull(result.get());
                }
            }
            throw new SQLException("A transaction on the database has stayed open for " + PATIENCE.toSeconds()
                    + "s. If it is the caller's own, end it first.");
        } finally {
            journal.errands().withdraw(errand);
        }
    }

    private static boolean isDone(Errands.Errand errand) throws SQLException {
        try {
            return errand.outcome().get(200, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillWaiting) {
            return false;
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure.getCause());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted while waiting to write", interrupted);
        }
    }

    @Override
    public void writeSoon(String key, SqlFunction<Connection, ?> work) {
        journal.later(key, sql -> work.apply(sql.connection()));
    }

    /** Takes the write lock first. A listener that read and then wrote could otherwise fail with BUSY_SNAPSHOT. */
    @Override
    public void enter(Connection listeners) throws SQLException {
        Fragment.of(journal.tables().sql("UPDATE @consumer SET token = token WHERE 0"))
                .update(listeners);
    }

    @Override
    public List<Layout> tables(Selection selection) throws SQLException {
        return snapshots.layouts(selection);
    }

    @Override
    public Bookmark snapshot(List<TableName> tables, Selection selection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException {
        // Other clients' DDL is logged first, so that it does not follow the snapshot as if it were news.
        snapshots.layouts(selection);
        upkeep.runErrands(true);
        return new Bookmark(snapshots.read(tables, selection, rows), "");
    }

    private static String holder(String consumer) {
        return "consumer:" + consumer;
    }
}
