package dev.observer.internal.mysql.session;

import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.entry.Contexts;
import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.catalog.PartitionRemoval;
import dev.observer.internal.mysql.driver.JdbcDriver;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.log.OwnTables;
import java.nio.charset.StandardCharsets;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Puts a change's context into the binary log, by writing a row of Observer's before it in the same transaction. The relay
 * applies it to the transaction's later rows. In autocommit mode the two writes get a transaction of ours.
 */
public final class MysqlContextSender {

    private static final Log LOG = LogFactory.getLog(MysqlContextSender.class);

    /** The counter makes each write change the row, or the log would not have it. */
    private static final String UPDATE = " ON DUPLICATE KEY UPDATE pairs = ?, n = n + 1, at = ?";

    private static final String SEND = "INSERT INTO @.context VALUES (connection_id(), ?, 0, ?)" + UPDATE;

    /** Under MariaDB's snapshot isolation this error rolls the transaction back. */
    private static final int RECORD_CHANGED = 1020;

    private final Connection connection;
    private final KeptDiagnostics diagnostics;
    private final JdbcDriver driver;
    private final OwnTables tables;
    private final Supplier<Map<String, String>> values;

    /** What the open transaction has been given; null where that may have changed. */
    private @Nullable Map<String, String> sent = Map.of();

    private boolean failed;

    /** What running some statements may involve. Of several, the one that comes last here counts. */
    enum Effect {
        NONE,
        /** It names a table without transactions, a write to which the server would refuse after the context's. */
        BARS_CONTEXT,
        /** A query, which writes only if one of its functions does. */
        CALLS_FUNCTIONS,
        /** It may end the transaction, or a part of it. */
        MAY_COMMIT,
        WRITES,
        WRITES_AND_MAY_COMMIT
    }

    public MysqlContextSender(
            Connection connection, JdbcDriver driver, OwnTables tables, Supplier<Map<String, String>> values) {
        this.connection = connection;
        this.driver = driver;
        this.diagnostics = new KeptDiagnostics(connection, driver);
        this.tables = tables;
        this.values = values;
    }

    PartitionProbe partitionProbe() {
        return new PartitionProbe(connection, this);
    }

    void send(PartitionRemoval.Probe probe) throws SQLException {
        byte[] pairs = probe.encode().getBytes(StandardCharsets.UTF_8);
        long now = System.currentTimeMillis();
        tables.sql(
                        "INSERT INTO @.context VALUES (?, ?, 0, ?)" + UPDATE,
                        PartitionRemoval.Probe.CONNECTION_ID,
                        pairs,
                        now,
                        pairs,
                        now)
                .update(connection);
    }

    KeptDiagnostics diagnostics() {
        return diagnostics;
    }

    /** The transaction may have ended, or a part of it. */
    void doubt() {
        if (sent != null && !sent.isEmpty()) {
            sent = null;
        }
    }

    void transactionEnded() {
        sent = Map.of();
    }

    <T> T run(Supplier<Effect> work, SqlCall<T> call) throws SQLException {
        Map<String, String> wanted = values.get();
        boolean succeeded = false;
        try {
            T result = wanted.isEmpty() && wanted.equals(sent) ? call.call() : run(work.get(), wanted, call);
            succeeded = true;
            return result;
        } finally {
            // A deadlock rolls the transaction back.
            if (!succeeded) {
                doubt();
            }
            failed = !succeeded;
        }
    }

    private <T> T run(Effect effect, Map<String, String> wanted, SqlCall<T> call) throws SQLException {
        if (effect == Effect.BARS_CONTEXT) {
            warn(wanted, "it has the name of a table that is not InnoDB's, and the server enforces GTID consistency");
        }
        boolean writes = effect == Effect.WRITES || effect == Effect.WRITES_AND_MAY_COMMIT;
        if (writes && connection.getAutoCommit() && !isInTransaction()) {
            transactionEnded();
            if (effect == Effect.WRITES && !wanted.isEmpty()) {
                return runAlone(wanted, call);
            }
            if (!wanted.isEmpty()) {
                warn(wanted, "it may commit on its way, as a procedure does. Run it in a transaction");
            }
            return call.call();
        }
        // A query is not made to write, unless its transaction has a context that is no longer right.
        boolean outdated = effect == Effect.CALLS_FUNCTIONS && sent != null && !sent.isEmpty();
        if ((writes || outdated) && !wanted.equals(sent)) {
            send(wanted);
        }
        try {
            return call.call();
        } finally {
            if (effect == Effect.MAY_COMMIT || effect == Effect.WRITES_AND_MAY_COMMIT) {
                doubt();
            }
        }
    }

    /**
     * A driver's or a pool's {@code getAutoCommit()} may not follow {@code SET autocommit = 0}. After an error, which may have
     * been another borrower's, one driver assumes a transaction and the other no change.
     */
    private boolean isInTransaction() throws SQLException {
        if (failed || driver.isInTransaction(connection)) {
            MysqlConnector.execute(connection, "DO 0");
        }
        return driver.isInTransaction(connection);
    }

    /** Not by START TRANSACTION, which would end the session's LOCK TABLES. */
    private <T> T runAlone(Map<String, String> wanted, SqlCall<T> call) throws SQLException {
        connection.setAutoCommit(false);
        SqlAction restore = () -> {
            transactionEnded();
            if (!connection.isClosed()) {
                connection.setAutoCommit(true);
            }
        };
        // Even after a failure this commits, since the server has undone just what it would have undone without us.
        return Cleanup.always(
                () -> {
                    send(wanted);
                    try {
                        T result = call.call();
                        diagnostics.keep();
                        return result;
                    } catch (BatchUpdateException failure) {
                        throw undoneIfDeadlocked(failure);
                    }
                },
                restore);
    }

    /** A deadlock has rolled back the batch's earlier statements too, so its counts must not claim them. */
    private BatchUpdateException undoneIfDeadlocked(BatchUpdateException failure) {
        if (!"40001".equals(failure.getSQLState())) {
            return failure;
        }
        Cleanup.after(failure, connection::rollback);
        return new BatchUpdateException(
                failure.getMessage(), failure.getSQLState(), failure.getErrorCode(), new int[0], failure);
    }

    private void send(Map<String, String> wanted) throws SQLException {
        Contexts.requireWithinLimit(wanted);
        byte[] pairs = Pairs.encode(wanted).getBytes(StandardCharsets.UTF_8);
        long now = System.currentTimeMillis();
        try {
            tables.sql(SEND, pairs, now, pairs, now).update(connection);
            // Even if it is empty now, a rollback to a savepoint could bring an earlier one back.
            sent = wanted.isEmpty() ? null : wanted;
        } catch (SQLException failure) {
            // Only where the transaction or the connection has gone must the application's statement fail too.
            if (endsTransaction(failure)) {
                throw failure;
            }
            warn(wanted, "that could not be written, as under LOCK TABLES: " + failure.getMessage());
        }
    }

    static boolean endsTransaction(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches("(08|40).*") || failure.getErrorCode() == RECORD_CHANGED;
    }

    private static void warn(Map<String, String> wanted, String cause) {
        if (!Contexts.withoutOwnValues(wanted).isEmpty()) {
            LOG.warn("A statement runs without its ChangeContext, because " + cause + ".");
        }
    }
}
