package dev.observer.internal.sqlite.durable;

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
 * Our writes that wait for a transaction: the application's next, or one of our own at a quiet moment. An errand stays
 * until it is known to be committed, so it must bear being run again.
 */
public final class DeferredWrites {
    private static final Log LOG = LogFactory.getLog(DeferredWrites.class);

    private final Map<Object, Errand> waiting = new LinkedHashMap<>();
    private volatile boolean empty = true;

    /** Work to do, and then entries to log. */
    public record Errand(
            Object key,
            SqlFunction<RawConnection, ?> work,
            Consumer<EntryCollector> entries,
            CompletableFuture<Boolean> outcome) {}

    /** It replaces one that waits under the same key. */
    synchronized Errand add(Object key, SqlFunction<RawConnection, ?> work, Consumer<EntryCollector> entries) {
        Errand errand = new Errand(key, work, entries, new CompletableFuture<>());
        waiting.remove(key);
        waiting.put(key, errand);
        empty = false;
        return errand;
    }

    public boolean isEmpty() {
        return empty;
    }

    public synchronized void withdraw(Errand errand) {
        waiting.remove(errand.key(), errand);
        empty = waiting.isEmpty();
    }

    /** Runs those that wait, in the open transaction, and returns them. One that fails is dropped, and spoils nothing. */
    List<Errand> run(RawConnection sql) throws SQLException {
        List<Errand> done = new ArrayList<>();
        for (Errand errand : empty ? List.<Errand>of() : all()) {
            sql.runOften("SAVEPOINT observer_errand");
            try {
                errand.work().apply(sql);
                done.add(errand);
            } catch (SQLException | RuntimeException failure) {
                if (!sql.inTransaction()) {
                    throw failure;
                }
                sql.runOften("ROLLBACK TO observer_errand");
                LOG.warn("Could not write to Observer's tables: " + failure);
                withdraw(errand);
                errand.outcome().completeExceptionally(failure);
            }
            sql.runOften("RELEASE observer_errand");
        }
        return done;
    }

    void committed(List<Errand> done) {
        for (Errand errand : done) {
            withdraw(errand);
            errand.outcome().complete(true);
        }
    }

    private synchronized List<Errand> all() {
        return List.copyOf(waiting.values());
    }
}
