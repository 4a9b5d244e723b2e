package dev.observer.internal.replica.connection;

import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The replica's cursor, which is kept in the target so that it moves in the same transaction as the rows. */
public final class TargetCursor {
    private final Target target;
    private final TableName table;
    private final String replica;

    /** {@code replica} tells this replica of this source from every other. */
    public TargetCursor(Target target, String prefix, String replica) {
        this.target = target;
        this.table = new TableName(target.defaultSchema(), prefix + "_replica");
        this.replica = replica;
    }

    /**
     * The row of one replica.
     *
     * @param fingerprint that of the transaction at the bookmark
     * @param shape stands for both schemas and the replica's settings, as they were when the tables were last resynced
     */
    public record Cursor(Bookmark bookmark, String fingerprint, String shape) {}

    public TableName table() {
        return table;
    }

    /** False if it was there already. */
    public boolean create() throws SQLException {
        if (target.dialect().find(target.connection(), table).isPresent()) {
            return false;
        }
        target.execute(
                List.of(
                        "CREATE TABLE IF NOT EXISTS " + Target.quote(table)
                                + " (replica TEXT PRIMARY KEY, epoch BIGINT NOT NULL, tx BIGINT NOT NULL, seen TEXT NOT NULL, witness TEXT NOT NULL, shape TEXT NOT NULL)"));
        return true;
    }

    @Nullable
    public Cursor read() throws SQLException {
        return Fragment.of(
                        "SELECT epoch, tx, seen, witness, shape FROM ",
                        Target.quote(table),
                        " WHERE replica = ",
                        Fragment.value(replica))
                .query(
                        target.connection(),
                        row -> new Cursor(
                                new Bookmark(LogPosition.after(row.getLong(1), row.getLong(2)), row.getString(3)),
                                row.getString(4),
                                row.getString(5)))
                .stream()
                .findFirst()
                .orElse(null);
    }

    /** Moves the cursor in the open transaction, unless another instance has moved it meanwhile. */
    public void move(@Nullable Cursor from, Cursor to) throws SQLException {
        LogPosition position = to.bookmark().position();
        LogPosition expected =
                from == null ? LogPosition.after(0, -1) : from.bookmark().position();
        if (new Fragment(
                                "INSERT INTO " + Target.quote(table)
                                        + " AS r VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (replica) DO UPDATE SET epoch = excluded.epoch, tx = excluded.tx, seen = excluded.seen,"
                                        + " witness = excluded.witness, shape = excluded.shape WHERE r.epoch = ? AND r.tx = ? AND r.seen = ?",
                                List.of(
                                        replica,
                                        position.epoch(),
                                        position.transaction(),
                                        to.bookmark().seen(),
                                        to.fingerprint(),
                                        to.shape(),
                                        expected.epoch(),
                                        expected.transaction(),
                                        from == null ? "" : from.bookmark().seen()))
                        .update(target.connection())
                == 0) {
            throw RestartOrPause.restart();
        }
    }
}
