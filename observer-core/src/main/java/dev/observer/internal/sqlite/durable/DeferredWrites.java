package dev.observer.internal.sqlite.durable;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Our writes that wait for a transaction: the application's next, or one of our own at an idle moment. A deferred write stays
 * until it is known to be committed, so it must bear being run again.
 */
public final class DeferredWrites {
    private static final Log LOG = LogFactory.getLog(DeferredWrites.class);

    private final Map<Object, Write> waiting = new LinkedHashMap<>();
    private volatile boolean empty = true;

    /**
     * Work to do, and then entries to log.
     *
     * @param urgent whether it is worth a transaction of our own while other processes are writing
     */
    public record Write(
            Object key,
            SqlFunction<RawConnection, ?> work,
            Consumer<EntryCollector> entries,
            boolean urgent,
            CompletableFuture<Boolean> outcome) {}

    /** It replaces one that waits under the same key. */
    synchronized Write add(
            Object key, SqlFunction<RawConnection, ?> work, Consumer<EntryCollector> entries, boolean urgent) {
        Write deferred = new Write(key, work, entries, urgent, new CompletableFuture<>());
        waiting.remove(key);
        waiting.put(key, deferred);
        empty = false;
        return deferred;
    }

    public boolean isEmpty() {
        return empty;
    }

    synchronized boolean hasUrgent() {
        return waiting.values().stream().anyMatch(Write::urgent);
    }

    public synchronized void withdraw(Write deferred) {
        waiting.remove(deferred.key(), deferred);
        empty = waiting.isEmpty();
    }

    /** Runs those that wait, in the open transaction, and returns them. One that fails is dropped, and spoils nothing. */
    List<Write> run(RawConnection sql) throws SQLException {
        List<Write> done = new ArrayList<>();
        for (Write deferred : empty ? List.<Write>of() : all()) {
            sql.runOften("SAVEPOINT observer_deferred");
            try {
                deferred.work().apply(sql);
                done.add(deferred);
            } catch (SQLException | RuntimeException failure) {
                // Where the failure has ended the transaction, there is no savepoint either.
                if (!Cleanup.after(failure, () -> sql.runOften("ROLLBACK TO observer_deferred"))) {
                    throw failure;
                }
                LOG.warn("Could not write to Observer's tables: " + failure);
                withdraw(deferred);
                deferred.outcome().completeExceptionally(failure);
            }
            sql.runOften("RELEASE observer_deferred");
        }
        return done;
    }

    void committed(List<Write> done) {
        for (Write deferred : done) {
            withdraw(deferred);
            deferred.outcome().complete(true);
        }
    }

    private synchronized List<Write> all() {
        return List.copyOf(waiting.values());
    }
}
