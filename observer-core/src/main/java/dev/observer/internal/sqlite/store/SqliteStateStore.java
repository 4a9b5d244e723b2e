package dev.observer.internal.sqlite.store;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.MessageTable;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.DeferredWrites;
import dev.observer.internal.sqlite.durable.LogConnection;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogMaintenance;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.InboxStore;
import dev.observer.internal.state.ListenerTurn;
import dev.observer.internal.state.StateAccess;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Observer's own tables in the database file. Writes wait for a moment when they cannot disturb the application. */
final class SqliteStateStore implements StateAccess {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Supplier<Selection> selection;
    private final StoredLog storedLog;
    private final LogConnection connection;
    private final StoredLogMaintenance maintenance;

    SqliteStateStore(
            Supplier<Selection> selection,
            StoredLog storedLog,
            LogConnection connection,
            StoredLogMaintenance maintenance) {
        this.selection = selection;
        this.storedLog = storedLog;
        this.connection = connection;
        this.maintenance = maintenance;
    }

    @Override
    public String table(String name) {
        return storedLog.tables().schema().table(name);
    }

    @Override
    public InboxStore inbox() {
        return new SqliteInboxStore(table(MessageTable.INBOX), connection);
    }

    @Override
    public String table(MessageTable table) {
        return storedLog.tables().schema().table(table);
    }

    @Override
    public void register(ConsumerSpec consumer, Registrar work) throws SQLException {
        registerLater(consumer, work);
        maintenance.flushDeferred(true);
    }

    /** A new consumer starts before the transaction that takes this along. */
    void registerLater(ConsumerSpec consumer, Registrar work) {
        storedLog.later("consumer:" + consumer.name(), sql -> {
            boolean stored =
                    work.store(sql.connection(), storedLog.tables().meta(sql).end());
            if (stored) {
                storedLog.claims().keep(sql, consumer.name(), Claim.of(consumer, selection.get()));
            }
            return stored;
        });
    }

    @Override
    public void unregister(String name, SqlFunction<Connection, Boolean> work) throws SQLException {
        writeNow(sql -> {
            storedLog.claims().keep(sql, name, List.of());
            return work.apply(sql.connection());
        });
    }

    @Override
    public <T> T read(SqlFunction<Connection, T> work) throws SQLException {
        return connection.read(sql -> work.apply(sql.connection()));
    }

    @Override
    public <T> T write(SqlFunction<Connection, T> work) throws SQLException {
        return writeNow(sql -> work.apply(sql.connection()));
    }

    private <T> T writeNow(SqlFunction<RawConnection, T> work) throws SQLException {
        AtomicReference<T> result = new AtomicReference<>();
        DeferredWrites.Write deferred = storedLog.later(result, sql -> {
            result.set(work.apply(sql));
            return true;
        });
        try {
            if (maintenance.await(deferred, Deadline.after(TIMEOUT))) {
                return requireNonNull(result.get());
            }
            throw new SQLException("A transaction on the database has stayed open for " + TIMEOUT.toSeconds()
                    + "s. If it is the caller's own, end it first.");
        } finally {
            storedLog.deferredWrites().withdraw(deferred);
        }
    }

    @Override
    public void writeLater(String key, SqlFunction<Connection, ?> work) {
        storedLog.whenQuiet(key, sql -> work.apply(sql.connection()));
    }

    @Override
    public ListenerTurn awaitTurn(String consumer, BooleanSupplier mayRun) {
        return storedLog.listenerGate().awaitTurn(consumer, mayRun);
    }

    @Override
    public int mostWriters() {
        return 1;
    }
}
