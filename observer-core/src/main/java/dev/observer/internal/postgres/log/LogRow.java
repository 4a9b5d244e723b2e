package dev.observer.internal.postgres.log;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the log, as it is stored.
 *
 * @param fingerprint set on a transaction's last entry: what tells it from another that is given the same position
 * @param shape set where the table no longer had its layout's shape
 * @param columnOrder set where a partition's columns are not in the table's order
 * @param streamed set where the rows came from the slot, and so have no texts
 * @param packed set where it stands for a piece of a relayed transaction, which {@link PackedCodec} takes apart
 */
record LogRow(
        long position,
        long xid,
        @Nullable String fingerprint,
        long seq,
        long micros,
        long layout,
        String kind,
        @Nullable String shape,
        @Nullable String columnOrder,
        @Nullable String oldText,
        @Nullable String newText,
        @Nullable String context,
        @Nullable Streamed streamed,
        @Nullable ByteBuffer packed) {

    /** A change's rows as {@link Tuples}. */
    record Streamed(@Nullable ByteBuffer before, @Nullable ByteBuffer after) {}

    /** The kind of an entry that stands for a transaction of which some entries are missing. */
    static final String INCOMPLETE = "!";

    /** The kind that stands for a transaction with nothing that was asked for. */
    static final String SKIPPED = "-";

    /** The same, for it and for all the transactions since the row before. */
    static final String SKIPPED_UP_TO = "=";

    static LogRow read(ResultSet row) throws SQLException {
        String kind = row.getString(7);
        return new LogRow(
                row.getLong(1),
                row.getLong(2),
                row.getString(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                kind,
                row.getString(8),
                row.getString(9),
                row.getString(10),
                row.getString(11),
                row.getString(12),
                null,
                kind.equals("P") ? ByteBuffer.wrap(row.getBytes(13)) : null);
    }

    Instant at() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
