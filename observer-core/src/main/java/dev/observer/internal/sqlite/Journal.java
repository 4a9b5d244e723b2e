package dev.observer.internal.sqlite;

import dev.observer.internal.concurrent.Progress;
import dev.observer.internal.config.Durability;
import dev.observer.internal.config.Selection;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** What the connections of one DataSource know of the log in the database file. In durable mode it is on. */
final class Journal {
    private static final Log LOG = LogFactory.getLog(Journal.class);

    private final Durability mode;
    private final JournalTables tables;
    private final Claims claims;
    private final Errands errands = new Errands();
    private final Quiet quiet = new Quiet();
    private final Progress activity = new Progress();
    private final Progress news = new Progress();
    private final AtomicBoolean on = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile Runnable whenOn = () -> {};
    private volatile boolean exists;
    private volatile boolean wroteUnlogged;
    private final Supplier<List<TableName>> knownTables;

    Journal(Durability mode, Supplier<Selection> selection, Names names, Supplier<List<TableName>> knownTables) {
        this.knownTables = knownTables;
        this.mode = mode;
        this.tables = new JournalTables(names);
        this.claims = new Claims(tables, selection);
    }

    JournalTables tables() {
        return tables;
    }

    Claims claims() {
        return claims;
    }

    Errands errands() {
        return errands;
    }

    Quiet quiet() {
        return quiet;
    }

    /** Rises when this process's reader has something to do. */
    Progress activity() {
        return activity;
    }

    /** Rises when the log has grown. */
    Progress news() {
        return news;
    }

    boolean isOn() {
        return on.get();
    }

    /** The tables that listeners know. */
    List<TableName> knownTables() {
        return knownTables.get();
    }

    /** Whether the file had the log when it was last seen. */
    boolean exists() {
        return exists;
    }

    void exists(boolean found) {
        exists = found;
    }

    /** A write has run with nothing to observe, and so without a look at the schema. */
    void wroteUnlogged() {
        wroteUnlogged = true;
    }

    void whenOn(Runnable action) {
        whenOn = action;
    }

    void switchOn() {
        if (mode != Durability.NEVER && !on.getAndSet(true)) {
            whenOn.run();
        }
    }

    /** The file has turned out to have a log, which another process may have made. */
    void found() {
        if (mode != Durability.NEVER) {
            exists = true;
            if (wroteUnlogged && !isOn()) {
                logLater(
                        "unlogged",
                        draft -> draft.gap(
                                knownTables.get(), "a process wrote to the file before it had noticed the log"));
            }
            switchOn();
        } else if (!warned.getAndSet(true)) {
            LOG.warn(
                    "The database file has Observer's log, but observer.sqlite.durable is \"never\". Other processes and durable consumers will not hear of this process's writes.");
        }
    }

    Errands.Errand later(Object key, SqlFunction<Native, ?> work) {
        return later(key, work, draft -> {});
    }

    /** Logs entries that belong to no transaction of the application. */
    void logLater(Object key, Consumer<Draft> entries) {
        later(key, sql -> true, entries);
    }

    private Errands.Errand later(Object key, SqlFunction<Native, ?> work, Consumer<Draft> entries) {
        Errands.Errand errand = errands.add(key, work, entries);
        activity.advance();
        return errand;
    }

    void committed(List<Errands.Errand> done, boolean wrote) {
        exists = true;
        errands.committed(done);
        if (wrote) {
            activity.advance();
            news.advance();
        }
    }
}
