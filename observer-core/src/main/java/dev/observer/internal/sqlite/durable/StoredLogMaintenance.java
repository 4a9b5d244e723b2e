package dev.observer.internal.sqlite.durable;

import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.state.Horizon;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Runs the deferred writes at idle moments, and adds those that recur: renewing this process's claim, and pruning. */
public final class StoredLogMaintenance {
    private static final Log LOG = LogFactory.getLog(StoredLogMaintenance.class);

    /** Transactions that always overlap leave no idle moment, so now and then new ones are held back this long. */
    private static final Duration DRAIN = Duration.ofMillis(20);

    private static final Duration BETWEEN_DRAINS = Duration.ofSeconds(2);

    private static final Duration BETWEEN_TRIES = Duration.ofMillis(200);

    private final CaptureContext context;
    private final LogWriter writer;
    private final Naming naming;
    private final StoredLog storedLog;
    private final LogConnection connection;
    private final Attachment main;
    private final QuietMoment quietMoment;

    private Deadline nextDrain = Deadline.after(BETWEEN_DRAINS);
    private volatile @Nullable Deadline claimLapses;
    private volatile boolean failing;

    public StoredLogMaintenance(
            CaptureContext context,
            StoredLog storedLog,
            LogWriter writer,
            Naming naming,
            LogConnection connection,
            Attachment main) {
        this.context = context;
        this.storedLog = storedLog;
        this.writer = writer;
        this.naming = naming;
        this.connection = connection;
        this.main = main;
        this.quietMoment = new QuietMoment(connection, storedLog.applicationCommits()::get);
    }

    public boolean isFailing() {
        return failing;
    }

    public void pruneLater() {
        storedLog.whenQuiet("prune", this::prune);
    }

    /** Has this process's value of {@code other-writers} hold for the file. */
    public void announceOtherWriters() {
        writer.others().announceMode();
    }

    /** Has other programs' writes logged soon, if there are any. */
    public void lookForOtherWriters() throws SQLException {
        if (hasOthersWrites()) {
            storedLog.logLater("other writers", collector -> {});
        }
    }

    /** Waits until the log has what other programs have committed so far. */
    public boolean logOthersWrites(Deadline deadline) throws SQLException {
        if (!hasOthersWrites()) {
            return true;
        }
        DeferredWrites.Write any = storedLog.later(new Object(), sql -> true);
        try {
            return await(any, deadline);
        } finally {
            storedLog.deferredWrites().withdraw(any);
        }
    }

    private boolean hasOthersWrites() throws SQLException {
        return connection.isOutsidePool()
                && connection.read(sql -> writer.others().hasWrites(sql, main));
    }

    /** Waits until a deferred write has been committed, and throws its failure. False if the deadline comes first. */
    public boolean await(DeferredWrites.Write deferred, Deadline deadline) throws SQLException {
        do {
            flushDeferred(true);
            try {
                return deferred.outcome()
                        .get(Math.min(BETWEEN_TRIES.toNanos(), deadline.nanosLeft()), TimeUnit.NANOSECONDS);
            } catch (TimeoutException stillWaiting) {
                LOG.trace("A write waits for an idle moment.");
            } catch (ExecutionException failure) {
                throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure.getCause());
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new SQLException("Interrupted while waiting to write", interrupted);
            }
        } while (!deadline.hasPassed());
        return false;
    }

    /** For the reader's thread. */
    public void runDue() {
        boolean drain = nextDrain.hasPassed();
        try {
            DeferredWrites waiting = storedLog.deferredWrites();
            if (!waiting.isEmpty() && !waiting.hasUrgent() && !quietMoment.hasCome()) {
                return;
            }
            boolean done = flushDeferred(drain);
            if (done) {
                quietMoment.reset();
            }
            if (done || drain) {
                nextDrain = Deadline.after(BETWEEN_DRAINS);
            }
            failing = false;
        } catch (SQLException failure) {
            if (!failing) {
                LOG.warn("Could not write to the log of \"" + context.name() + "\", and will try again: "
                        + failure.getMessage());
            }
            failing = true;
        }
    }

    public void claim() {
        Duration retention = context.settings().log().retention();
        Selection selection = context.selection().get();
        if (!selection.isEmpty()) {
            storedLog.later("claim", sql -> {
                Deadline lapses = claimLapses;
                if (lapses != null && lapses.hasPassed()) {
                    storedLog.logLater(
                            "lapse",
                            collector -> collector.gap(
                                    storedLog.knownTables().stream()
                                            .filter(table -> selection.observes(table, naming))
                                            .toList(),
                                    "a process could not renew its claim on the table in time"));
                }
                // Long enough to outlast a pause, however short the retention.
                Duration lifetime = Collections.max(List.of(retention, Duration.ofMinutes(1)));
                claimLapses = Deadline.after(lifetime);
                storedLog.claims().renew(sql, selection, retention, lifetime);
                return true;
            });
        }
    }

    /** False if deferred writes are left: because the moment is not idle, or the database has no table and so no log. */
    public boolean flushDeferred(boolean drain) throws SQLException {
        if (storedLog.deferredWrites().isEmpty()) {
            return true;
        }
        SqliteCatalog known = main.file().published();
        if (known != null && known.tables().isEmpty() && !known.hasLog() && !storedLog.exists()) {
            return false;
        }
        return connection.tryWrite(
                        drain ? DRAIN : Duration.ZERO,
                        sql -> writer.writeDeferred(sql, main),
                        written -> written.ifPresent(done -> storedLog.committed(done.deferredWrites(), done.wrote())))
                && storedLog.exists();
    }

    private boolean prune(RawConnection sql) throws SQLException {
        storedLog.claims().dropLapsed(sql);
        Horizon horizon = Horizon.read(
                sql.connection(),
                storedLog.tables().schema(),
                context.settings().log());
        if (LogPruning.prune(sql, storedLog.tables(), horizon)) {
            storedLog.later("prune", this::prune);
        }
        return true;
    }
}
