package dev.observer.internal.mysql.cascade;

import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.mysql.driver.MysqlConnector;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.Markers;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.mysql.log.ReadView;
import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;

/** An instance's last few read views. They outlast a term, and are held while it stands by, so that it can take over with them. */
public final class HeldViews {

    private static final Log LOG = LogFactory.getLog(HeldViews.class);

    /** The newest may be ahead of the relay, and any one may lie too close to a write to tell whether it has it. */
    private static final int MOST = 3;

    private static final Duration RENEW_EVERY = Duration.ofSeconds(1);
    private static final Duration WHILE_IDLE = Duration.ofSeconds(5);

    /** A view holds back the server's purge of old rows. */
    private static final Duration LONGEST = Duration.ofMinutes(5);

    private final OwnTables own;
    private final MysqlConnector connector;
    private final MysqlConnection relay;
    private final Markers markers;
    private final List<Held> held = new ArrayList<>();
    private Deadline due = Deadline.after(Duration.ZERO);
    private Deadline dueWhileIdle = due;
    private final Set<ReadView> pinning = new HashSet<>();
    private boolean keepsLocks;
    private boolean failed;
    private long head;
    private volatile long clockOffset;

    /** A stored place of the relay's, and the last marker before it. */
    public record Origin(BinlogPosition position, long marker) {}

    private record Held(ReadView view, Origin origin, Deadline expiry) {}

    private record RelayPlace(Origin stored, long head, long lastMarker, long millis) {}

    public HeldViews(OwnTables own, MysqlConnection relay) {
        this.own = own;
        this.connector = relay.connector();
        this.relay = relay;
        this.markers = new Markers(own, relay);
    }

    /** The oldest first. */
    synchronized List<ReadView> views() {
        return held.stream().map(Held::view).toList();
    }

    /** A place before all of them, or null if there are none. */
    public synchronized @Nullable Origin origin() {
        return held.isEmpty() ? null : held.get(0).origin();
    }

    /** The time by the server's clock, which dates the log's events. */
    long serverSeconds() {
        return (System.currentTimeMillis() + clockOffset) / 1000;
    }

    /** With a binary log, MariaDB keeps DDL away from a table until the view that has read it ends, savepoint or not. */
    synchronized void hasRead(ReadView view) {
        if (keepsLocks) {
            pinning.add(view);
        }
    }

    synchronized boolean keepDdlWaiting() {
        pinning.removeIf(view -> held.stream().noneMatch(one -> one.view().equals(view)));
        return !pinning.isEmpty();
    }

    synchronized void closeBefore(ReadView view) {
        while (!held.isEmpty() && held.get(0).view().first() < view.first()) {
            JdbcUtils.closeConnection(held.remove(0).view().connection());
        }
    }

    public synchronized void openFirst() {
        if (held.isEmpty()) {
            renew(0);
        }
    }

    /**
     * Opens another if it is time, or if none begins at this marker or later. A failure does not stop the relay, since
     * listeners get a gap for any cascade that lacks a view.
     */
    public synchronized void renew(long wanted) {
        boolean urgent = !failed && (held.isEmpty() || newest().first() < wanted);
        if (!urgent && !due.hasPassed()) {
            return;
        }
        due = Deadline.after(RENEW_EVERY);
        try {
            RelayPlace progress = progress();
            // Markers that have gone back were restored.
            while (!held.isEmpty() && (held.get(0).expiry().hasPassed() || progress.lastMarker() < newest().second())) {
                JdbcUtils.closeConnection(held.remove(0).view().connection());
            }
            if (held.isEmpty()
                    || newest().first() < wanted
                    || (newest().second() <= progress.stored().marker()
                            && (progress.head() != head || dueWhileIdle.hasPassed()))) {
                open(progress);
            }
            failed = false;
        } catch (SQLException failure) {
            if (!failed) {
                LOG.warn("Could not open a read view, without which a foreign key's cascade gives ChangesMissed: "
                        + failure);
            }
            failed = true;
        }
    }

    private ReadView newest() {
        return held.get(held.size() - 1).view();
    }

    private RelayPlace progress() throws SQLException {
        List<RelayPlace> rows = relay.call(connection -> own.sql(
                        "SELECT m.place, m.marker, m.head, k.n, floor(unix_timestamp(now(3)) * 1000) FROM @.meta m, @.marker k")
                .query(
                        connection,
                        row -> new RelayPlace(
                                new Origin(BinlogPosition.parse(row.getString(1)), row.getLong(2)),
                                row.getLong(3),
                                row.getLong(4),
                                row.getLong(5))));
        if (rows.isEmpty()) {
            throw new SQLException("Observer's database is being made");
        }
        clockOffset = rows.get(0).millis() - System.currentTimeMillis();
        return rows.get(0);
    }

    private void open(RelayPlace progress) throws SQLException {
        // The oldest stays for as long as it is the only one that the relay has reached.
        Connection connection = held.size() < MOST
                ? connector.connect()
                : held.remove(held.get(1).view().second() <= progress.stored().marker() ? 0 : MOST - 1)
                        .view()
                        .connection();
        try {
            if (connection.isClosed() || !connection.isValid(2)) {
                JdbcUtils.closeConnection(connection);
                connection = connector.connect();
            }
            if (connection.getTransactionIsolation() != Connection.TRANSACTION_REPEATABLE_READ) {
                prepare(connection);
            }
            held.add(new Held(ReadView.open(connection, markers), progress.stored(), Deadline.after(LONGEST)));
        } catch (SQLException | RuntimeException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
        head = progress.head();
        dueWhileIdle = Deadline.after(WHILE_IDLE);
    }

    /** The server ends the view of a process that has frozen. No query may take so long that the relay loses its lock. */
    private void prepare(Connection connection) throws SQLException {
        boolean mariadb = Server.of(connection).isMariadb();
        keepsLocks = mariadb;
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        MysqlConnector.execute(
                connection,
                "SET SESSION wait_timeout = " + LONGEST.toSeconds() + ", lock_wait_timeout = 3, "
                        + (mariadb ? "max_statement_time = 4" : "max_execution_time = 4000"));
    }

    /** They may be renewed again. */
    public synchronized void close() {
        held.forEach(one -> JdbcUtils.closeConnection(one.view().connection()));
        held.clear();
        pinning.clear();
    }
}
