package dev.observer.internal.sqlite.durable;

import dev.observer.internal.config.Durability;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.session.Activity;
import dev.observer.internal.support.AwaitableCounter;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** What the connections of one DataSource know of the log in the database file. In durable mode it is on. */
public final class StoredLog {
    private static final Log LOG = LogFactory.getLog(StoredLog.class);

    private final Durability mode;
    private final StoredLogTables tables;
    private final Claims claims;
    private final DeferredWrites deferredWrites = new DeferredWrites();
    private final IdleGate idleGate = new IdleGate();
    private final ListenerGate listenerGate = new ListenerGate();
    private final AwaitableCounter activity = new AwaitableCounter();
    private final AwaitableCounter commitSignal = new AwaitableCounter();
    private final AtomicLong applicationCommits = new AtomicLong();
    private final AtomicBoolean on = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile Runnable whenOn = () -> {};
    private volatile boolean exists;
    private volatile boolean wroteUnlogged;
    private volatile boolean gathering;
    private final Supplier<List<TableName>> knownTables;

    public StoredLog(
            Durability mode, Supplier<Selection> selection, Names names, Supplier<List<TableName>> knownTables) {
        this.knownTables = knownTables;
        this.mode = mode;
        this.tables = new StoredLogTables(names);
        this.claims = new Claims(tables, selection);
    }

    public StoredLogTables tables() {
        return tables;
    }

    public Claims claims() {
        return claims;
    }

    public DeferredWrites deferredWrites() {
        return deferredWrites;
    }

    public IdleGate idleGate() {
        return idleGate;
    }

    public ListenerGate listenerGate() {
        return listenerGate;
    }

    public Activity activityOf(RawConnection connection) {
        return new ActivityTracker(connection, this);
    }

    /** Rises when this process's reader has something to do. */
    public AwaitableCounter activity() {
        return activity;
    }

    /** Rises when the log has grown. */
    public AwaitableCounter commitSignal() {
        return commitSignal;
    }

    /** Counts the transactions of this process's application that have gone to the log. */
    AtomicLong applicationCommits() {
        return applicationCommits;
    }

    public boolean isOn() {
        return on.get();
    }

    /** The tables that listeners know. */
    public List<TableName> knownTables() {
        return knownTables.get();
    }

    /** Whether the file had the log when it was last seen. */
    public boolean exists() {
        return exists;
    }

    public void exists(boolean found) {
        exists = found;
    }

    /** A write has run with nothing to observe, and so without a look at the schema. */
    void wroteUnlogged() {
        wroteUnlogged = true;
    }

    public void whenOn(Runnable action) {
        whenOn = action;
    }

    public void switchOn() {
        if (mode != Durability.NEVER && !on.getAndSet(true)) {
            whenOn.run();
        }
    }

    /** The file has turned out to have a log, which another process may have made. */
    public void found() {
        if (mode != Durability.NEVER) {
            exists = true;
            if (wroteUnlogged && !isOn()) {
                logLater(
                        "unlogged",
                        collector -> collector.gap(
                                knownTables.get(), "a process wrote to the file before it had noticed the log"));
            }
            switchOn();
        } else if (!warned.getAndSet(true)) {
            LOG.warn(
                    "The database file has Observer's log, but observer.sqlite.durable is \"never\". Other processes and durable consumers will not receive this process's writes.");
        }
    }

    public DeferredWrites.Write later(Object key, SqlFunction<RawConnection, ?> work) {
        return later(key, work, collector -> {}, true);
    }

    /** For a write that can wait until no other process is writing. */
    public void whenQuiet(Object key, SqlFunction<RawConnection, ?> work) {
        later(key, work, collector -> {}, false);
    }

    /** Logs entries that belong to no transaction of the application. */
    void logLater(Object key, Consumer<EntryCollector> entries) {
        later(key, sql -> true, entries, true);
    }

    private DeferredWrites.Write later(
            Object key, SqlFunction<RawConnection, ?> work, Consumer<EntryCollector> entries, boolean urgent) {
        DeferredWrites.Write deferred = deferredWrites.add(key, work, entries, urgent);
        activity.advance();
        return deferred;
    }

    void committed(List<DeferredWrites.Write> done, boolean wrote) {
        exists = true;
        deferredWrites.committed(done);
        if (wrote) {
            activity.advance();
            if (!gathering) {
                commitSignal.advance();
            }
        }
    }

    /** Has the commits during the pause wake the consumers only once, at its end. */
    public void gatherCommits(Runnable pause) {
        long before = activity.count();
        gathering = true;
        try {
            pause.run();
        } finally {
            // In this order: a commit that has found the flag set has already moved the count.
            gathering = false;
            if (activity.count() != before) {
                commitSignal.advance();
            }
        }
    }
}
