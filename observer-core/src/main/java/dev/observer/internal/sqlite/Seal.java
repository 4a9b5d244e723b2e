package dev.observer.internal.sqlite;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Session;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** In durable mode, copies a transaction's TEMP log to the file just before each call that may commit it. */
final class Seal {
    private final Parts parts;
    private final Native sql;
    private final Journal journal;
    /** The transaction that a SAVEPOINT began, and that a RELEASE may therefore commit. */
    private @Nullable Transaction begunBySavepoint;

    Seal(Parts parts) {
        this.parts = parts;
        this.sql = parts.sql();
        this.journal = parts.shared().journal();
    }

    /** Makes a call that steers the transaction. If the log cannot be written, the call is not made. */
    <T> T before(Session.Control control, SqlCall<T> call) throws SQLException {
        Transaction transaction = parts.commits().transaction();
        boolean savepoint = control == Session.Control.SAVEPOINT;
        if (savepoint && transaction.isEmpty() && !sql.inTransaction()) {
            begunBySavepoint = transaction;
        }
        if (transaction.began() == null
                || !(control == Session.Control.COMMIT || (savepoint && transaction.equals(begunBySavepoint)))) {
            return call.call();
        }
        return journal.quiet().apart(() -> {
            // While a write with RETURNING is being read, SQLite refuses the commit too.
            if (!sql.hasWriteInProgress()) {
                writeOrDoubt(transaction);
            }
            try {
                return call.call();
            } finally {
                if (transaction.equals(parts.commits().transaction())) {
                    transaction.unseal();
                }
            }
        });
    }

    private void writeOrDoubt(Transaction transaction) throws SQLException {
        try {
            write(transaction);
        } catch (SQLException failure) {
            parts.installation().doubt();
            throw failure;
        }
    }

    private void write(Transaction transaction) throws SQLException {
        // So that the errands which the last transaction took along are known to be done.
        parts.publisher().catchUp();
        if (transaction.mayHaveRolledBack()) {
            parts.installation().refresh();
        }
        transaction.keepStepsUpTo(parts.installation().state());
        Attachment main = parts.surroundings().attachments().get(0);
        Catalog latest = requireNonNull(transaction.latest(main));
        // Flyway refuses its first migration in a database that has any table.
        if (!latest.hasLog()
                && latest.tables().isEmpty()
                && transaction.locked().size() == 1) {
            journal.exists(false);
            transaction.seal(null);
            return;
        }
        long changes = sql.db().changes();
        long rowId = sql.number("SELECT last_insert_rowid()");
        LogWriter.Written written = new LogWriter(sql, parts.shared(), main)
                .write(
                        requireNonNull(transaction.began()),
                        latest,
                        transaction.written(),
                        draft -> parts.log().keepingPlace(() -> parts.commits().tell(transaction, draft)));
        transaction.seal(written);
        if (written.wrote()) {
            parts.log().echo(changes, rowId);
        }
    }
}
