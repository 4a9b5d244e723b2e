package dev.observer.internal.postgres.logical;

import dev.observer.internal.postgres.driver.DriverSocket;
import dev.observer.internal.support.Deadline;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.net.ssl.SSLSocket;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * An open replication stream. It is read from the driver's socket, since the driver would put any message on the heap
 * whole, and one huge row or one huge message of any role would then end every relay in turn.
 */
final class WalStream {

    private static final Log LOG = LogFactory.getLog(WalStream.class);

    /** Values are spelt as the triggers spell them. The driver's own time zone overrides any that the URL sets. */
    private static final String SETTINGS = """
            SET search_path = pg_catalog; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres; SET TimeZone = 'UTC';
            SET extra_float_digits = 1; SET bytea_output = hex; SET lc_monetary = 'C'; SET client_min_messages = error;
            SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('statement_timeout', 'lock_timeout',
                'transaction_timeout', 'idle_session_timeout', 'idle_in_transaction_session_timeout');
            SET wal_sender_timeout =\s""";

    private static final int TURN_MILLIS = 500;
    private static final Duration MOMENT = Duration.ofMillis(1);
    private static final Duration REPORT_EVERY = Duration.ofSeconds(1);

    /** What is kept of a message that is too large. */
    private static final int HEAD_BYTES = 1024;

    private final Connection connection;
    private final PGStream socket;
    private final boolean encrypted;
    private final int sender;
    private final Duration timeout;
    private final Duration longestSilence;
    private final long largest;
    private final Silence silence;

    private volatile long acknowledged;
    private Deadline report = Deadline.after(REPORT_EVERY);
    private Deadline enquiry;
    private long heardAt = System.nanoTime();

    /** Whether the server has had nothing to send for a moment since {@link #isPending} last said no. */
    private boolean wasIdle;

    /** One message of the plug-in, and where in the WAL its change is. */
    record Message(long lsn, ByteBuffer data, boolean whole) {}

    /**
     * Takes the connection over, unless it throws.
     *
     * @param timeout after how long a silence the server gives the slot to another instance
     */
    WalStream(
            Connection connection,
            String prefix,
            String slot,
            long after,
            Duration timeout,
            long largest,
            Silence silence)
            throws SQLException {
        this.connection = connection;
        this.longestSilence = timeout.multipliedBy(3);
        this.enquiry = Deadline.after(timeout);
        this.timeout = timeout;
        this.silence = silence;
        this.largest = largest;
        connection.setNetworkTimeout(Runnable::run, (int) longestSilence.toMillis());
        try (Statement statement = connection.createStatement()) {
            statement.execute(SETTINGS + timeout.toMillis());
            // A pooler announces a process id of its own at the login.
            try (ResultSet process = statement.executeQuery("SELECT pg_backend_pid()")) {
                process.next();
                this.sender = process.getInt(1);
            }
        }
        BaseConnection driver = connection.unwrap(BaseConnection.class);

        this.socket = DriverSocket.withoutWaits(connection);
        this.encrypted = socket.getSocket() instanceof SSLSocket || socket.isGssEncrypted();
        driver.getQueryExecutor()
                .startCopy(
                        "START_REPLICATION SLOT " + slot + " LOGICAL "
                                + LogSequenceNumber.valueOf(after).asString()
                                + " (proto_version '1', messages 'true', publication_names '" + prefix + "_rows,"
                                + prefix + "_log')",
                        true);
    }

    /** The server's process. */
    int sender() {
        return sender;
    }

    /** Null if none has come: at once, or after a short wait. */
    @Nullable
    Message receive(boolean wait) throws SQLException {
        try {
            if (report.hasPassed()) {
                report(true);
            }
            while (wait ? awaitMessage() : isPending()) {
                heardAt = System.nanoTime();
                enquiry = Deadline.after(timeout);
                Message message = next();
                if (message != null || wait) {
                    return message;
                }
            }
            if (wait && enquiry.hasPassed()) {
                bearSilence();
            }
            return null;
        } catch (IOException failure) {
            throw broken(failure);
        }
    }

    private void bearSilence() throws SQLException, SocketTimeoutException {
        Duration silent = Duration.ofNanos(System.nanoTime() - heardAt);
        if (!silence.isBearable(sender, silent, acknowledged)) {
            throw new SocketTimeoutException("the server has been silent for " + silent.toSeconds() + " seconds");
        }
        enquiry = Deadline.after(timeout);
    }

    private boolean awaitMessage() throws IOException {
        Deadline idle = Deadline.after(MOMENT);
        boolean arrived = arrivesWithin(TURN_MILLIS);
        wasIdle |= idle.hasPassed();
        return arrived;
    }

    // Only a read shows what has yet to be decrypted. Without one, a backlog would be stored a few commits at a time.
    private boolean isPending() throws IOException {
        boolean pending =
                socket.hasMessagePending() || (encrypted && !wasIdle && arrivesWithin((int) MOMENT.toMillis()));
        wasIdle &= pending;
        return pending;
    }

    // Only between messages can a time-out be survived.
    private boolean arrivesWithin(int millis) throws IOException {
        socket.setNetworkTimeout(millis);
        boolean arrived = true;
        try {
            socket.peekChar();
        } catch (SocketTimeoutException idle) {
            arrived = false;
        }
        // Any other failure ends the stream, and its socket would refuse this too.
        socket.setNetworkTimeout((int) longestSilence.toMillis());
        return arrived;
    }

    private @Nullable Message next() throws IOException, SQLException {
        int type = socket.receiveChar();
        int length = socket.receiveInteger4() - 4;
        if (type == 'E') {
            throw new PSQLException(new ServerErrorMessage(socket.receiveErrorString(length)), false);
        }
        if (type == 'c' || type == 'C') {
            throw new EOFException("the server has ended the stream");
        }
        boolean whole = length <= largest;
        ByteBuffer data = ByteBuffer.wrap(socket.receive(whole ? length : HEAD_BYTES));
        discard(length - data.remaining());
        if (type != 'd') {
            return null;
        }
        if (data.get() == 'w') {
            return new Message(data.getLong(), data.position(25), whole);
        }
        if (data.get(17) != 0) {
            report(false);
        }
        return null;
    }

    private void discard(int bytes) throws IOException {
        for (int left = bytes; left > 0; ) {
            left -= socket.receive(Math.min(left, 1 << 16)).length;
            if (report.hasPassed()) {
                report(false);
            }
        }
    }

    /** The server may forget all up to here. It is told with the next report, since it writes the slot to disk for that. */
    void acknowledge(long lsn) {
        acknowledged = lsn;
    }

    // Never the server's own position: a slot that is confirmed beyond what is stored counts as lost.
    private synchronized void report(boolean askForReply) throws IOException {
        socket.send(ByteBuffer.allocate(39)
                .put((byte) 'd')
                .putInt(38)
                .put((byte) 'r')
                .putLong(acknowledged)
                .putLong(acknowledged)
                .putLong(acknowledged)
                .putLong(System.currentTimeMillis() * 1000 - PgoutputDecoder.EPOCH_MICROS)
                .put((byte) (askForReply ? 1 : 0))
                .array());
        socket.flush();
        report = Deadline.after(REPORT_EVERY);
    }

    private static SQLException broken(IOException failure) {
        return new SQLException("The replication stream broke: " + failure, "08006", failure);
    }

    /** Also from another thread. */
    synchronized void close() {
        try {
            try {
                report(false);
                socket.send(new byte[] {'X', 0, 0, 0, 4});
                socket.flush();
            } finally {
                connection.abort(Runnable::run);
            }
        } catch (IOException | SQLException closed) {
            LOG.debug("The replication stream was closed already.", closed);
        }
    }
}
