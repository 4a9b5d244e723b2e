package dev.observer.internal.mysql.log;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.driver.MysqlConnection;
import dev.observer.internal.relay.Barriers;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;

/** Numbered commits, which stand for moments in the binary log. They all change one row, so the log has them in order. */
public final class Markers {

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final OwnTables tables;
    private final MysqlConnection connection;
    private final Barriers barriers = new Barriers();

    public Markers(OwnTables tables, MysqlConnection connection) {
        this.tables = tables;
        this.connection = connection;
    }

    /** Commits the next, and returns its number. */
    public long commit() throws SQLException {
        return connection.call(own -> {
            tables.sql("UPDATE @.marker SET n = last_insert_id(n + 1) WHERE id = 1")
                    .update(own);
            return OwnTables.only(
                    tables.sql("SELECT last_insert_id() FROM @.marker").query(own, row -> row.getLong(1)));
        });
    }

    /** Waits until all before the marker has been relayed. False if the time ran out. */
    public boolean await(long marker, Deadline deadline) throws SQLException {
        return barriers.await(numbered(marker), deadline);
    }

    /** Commits the next, for a caller that does not wait for it. */
    public Barriers.Marker send() throws SQLException {
        return numbered(commit());
    }

    private Barriers.Marker numbered(long marker) {
        // A counter that has gone back was restored or made anew, and readers get a gap for that.
        Fragment relayed = tables.sql("SELECT m.marker >= ? OR k.n < ? FROM @.meta m, @.marker k", marker, marker);
        return () -> connection.call(own -> OwnTables.only(relayed.query(own, row -> row.getBoolean(1))));
    }

    /** The same, for a caller that cannot go on otherwise. */
    public void require(long marker) throws SQLException {
        if (!await(marker, Deadline.after(TIMEOUT))) {
            throw new SQLException(
                    "The binary log has not been relayed to its present end within " + TIMEOUT.toSeconds() + "s");
        }
    }

    /** This instance's relay has stored a place. */
    public void stored() {
        barriers.stored();
    }
}
