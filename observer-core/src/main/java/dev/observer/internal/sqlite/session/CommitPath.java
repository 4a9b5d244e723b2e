package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.EntryCollector;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.util.function.Supplier;

/**
 * What durable mode does at each moment of one connection's transactions. Whether a transaction goes to the log in the
 * file is chosen under its write lock, since another process can create that log at any time.
 */
public interface CommitPath {

    /** Makes the path of one connection. */
    interface Factory {
        CommitPath open(
                RawConnection sql,
                ConnectionCatalog databases,
                TriggerInstaller installer,
                TempLog log,
                TransactionReader reader);
    }

    /** Whether transactions go to the log in the file. */
    boolean isDurable();

    /** Whether the file has a log. The connection has no transaction. */
    boolean findsLog() throws SQLException;

    /** The transaction has taken the write lock on the main database, which has this schema. */
    void locked(Transaction transaction, SqliteCatalog main) throws SQLException;

    /** Whether the transaction chose the log when it took the lock. */
    boolean logs(Transaction transaction);

    /** Makes a call that steers the open transaction, and so may commit it. If the log cannot be written, the call is not made. */
    <T> T beforeCommit(Supplier<Transaction> open, Session.Control control, SqlCall<T> call) throws SQLException;

    /** The commit was refused, and may be tried again. */
    void refused(Transaction transaction);

    /** False if the transaction's changes are not in the log, and are still to be published. */
    boolean committed(Transaction transaction, EntryCollector collector);

    /** A write has run with nothing to observe, and so without a look at the schema. */
    void wroteUnobserved();

    /** The driver has restored a backup over the database. */
    void restored();
}
