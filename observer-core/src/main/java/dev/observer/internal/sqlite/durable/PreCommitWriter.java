package dev.observer.internal.sqlite.durable;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.session.CommitPath;
import dev.observer.internal.sqlite.session.Transaction;
import dev.observer.internal.sqlite.session.TransactionReader;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** In durable mode, copies a transaction's TEMP log to the file just before each call that may commit it. */
public final class PreCommitWriter implements CommitPath {

    private final StoredLog storedLog;
    private final LogWriter writer;
    private final CommitSequencer sequencer;
    private final RawConnection sql;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final TempLog log;
    private final TransactionReader reader;

    /** The transaction that a SAVEPOINT began, and that a RELEASE may therefore commit. */
    private @Nullable Transaction begunBySavepoint;

    private @Nullable Logged newest;

    /** A transaction that goes to the log. */
    private static final class Logged {

        private final Transaction transaction;
        /** The main schema when it took the write lock. */
        private final SqliteCatalog began;
        /** It stays null in a database that cannot have a log yet. */
        private LogWriter.@Nullable Written written;
        /** Whether all that it did has been written, and it is about to commit. */
        private boolean complete;

        Logged(Transaction transaction, SqliteCatalog began) {
            this.transaction = transaction;
            this.began = began;
        }
    }

    public PreCommitWriter(
            StoredLog storedLog,
            LogWriter writer,
            CommitSequencer sequencer,
            RawConnection sql,
            ConnectionCatalog databases,
            TriggerInstaller installer,
            TempLog log,
            TransactionReader reader) {
        this.storedLog = storedLog;
        this.writer = writer;
        this.sequencer = sequencer;
        this.sql = sql;
        this.databases = databases;
        this.installer = installer;
        this.log = log;
        this.reader = reader;
    }

    @Override
    public boolean isDurable() {
        return storedLog.isOn();
    }

    @Override
    public boolean findsLog() throws SQLException {
        return storedLog.tables().metaIfAny(sql) != null;
    }

    @Override
    public void locked(Transaction transaction, SqliteCatalog main) throws SQLException {
        if (main.hasLog() && !storedLog.exists()) {
            storedLog.found();
        }
        if (storedLog.isOn()) {
            if (main.hasLog()) {
                storedLog.claims().refresh(sql, storedLog.tables().meta(sql));
            }
            newest = new Logged(transaction, main);
        }
    }

    @Override
    public boolean logs(Transaction transaction) {
        return logged(transaction) != null;
    }

    private @Nullable Logged logged(Transaction transaction) {
        return newest != null && newest.transaction.equals(transaction) ? newest : null;
    }

    @Override
    public <T> T beforeCommit(Supplier<Transaction> open, Session.Control control, SqlCall<T> call)
            throws SQLException {
        Transaction transaction = open.get();
        boolean savepoint = control == Session.Control.SAVEPOINT;
        if (savepoint && transaction.isEmpty() && !sql.inTransaction()) {
            begunBySavepoint = transaction;
        }
        Logged logged = logged(transaction);
        if (logged == null
                || !(control == Session.Control.COMMIT || (savepoint && transaction.equals(begunBySavepoint)))) {
            return call.call();
        }
        return storedLog.idleGate().exclusively(() -> {
            // While a write with RETURNING is being read, SQLite refuses the commit too.
            if (!sql.hasWriteInProgress()) {
                writeOrInvalidate(logged);
            }
            try {
                return call.call();
            } finally {
                if (transaction.equals(open.get())) {
                    refused(transaction);
                }
            }
        });
    }

    @Override
    public void refused(Transaction transaction) {
        Logged logged = logged(transaction);
        if (logged != null) {
            logged.complete = false;
        }
    }

    /** The transaction has logged its changes itself, unless it was committed past the wrapper. */
    @Override
    public boolean committed(Transaction transaction, EntryCollector collector) {
        Logged logged = logged(transaction);
        if (logged == null || (logged.complete && logged.written == null)) {
            return false;
        }
        log.giveUpUnread();
        collector.muteSteps();
        transaction.steps().forEach(collector::add);
        if (logged.written == null || !logged.complete) {
            collector.gap(databases.publishedTables(), TransactionReader.BYPASSED);
        } else if (!transaction.commitFailed()) {
            storedLog.applicationCommits().incrementAndGet();
            storedLog.committed(logged.written.deferredWrites(), logged.written.wrote());
        }
        return true;
    }

    @Override
    public void wroteUnobserved() {
        storedLog.wroteUnlogged();
    }

    @Override
    public void restored() {
        if (storedLog.isOn()) {
            storedLog.later("epoch", storedLog.tables()::renewEpoch);
        }
    }

    private void writeOrInvalidate(Logged logged) throws SQLException {
        try {
            logged.written = write(logged.transaction, logged);
            logged.complete = true;
        } catch (SQLException failure) {
            installer.invalidate();
            throw failure;
        }
    }

    private LogWriter.@Nullable Written write(Transaction transaction, Logged logged) throws SQLException {
        // So that the deferred writes which the last transaction took along are known to be done.
        sequencer.catchUp();
        if (transaction.mayHaveRolledBack()) {
            installer.refresh();
        }
        transaction.keepStepsUpTo(installer.state());
        Attachment main = databases.main();
        SqliteCatalog latest = requireNonNull(transaction.latest(main));
        // Flyway refuses its first migration in a database that has any table.
        if (!latest.hasLog()
                && latest.tables().isEmpty()
                && transaction.locked().size() == 1) {
            storedLog.exists(false);
            return null;
        }
        long changes = sql.db().changes();
        long rowId = sql.number("SELECT last_insert_rowid()");
        LogWriter.Written written = writer.write(
                sql,
                main,
                logged.began,
                latest,
                logged.written,
                collector -> log.keepingPosition(() -> reader.read(transaction, collector)));
        // The log has this transaction from here on, even if the next step fails.
        logged.written = written;
        if (written.wrote()) {
            log.echo(changes, rowId);
        }
        return written;
    }
}
