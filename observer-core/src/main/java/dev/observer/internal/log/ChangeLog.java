package dev.observer.internal.log;

import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.support.AwaitableCounter;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A database's stored log. It reports facts; {@link LogFeed} alone decides what is a gap. */
public interface ChangeLog {

    /** The offset before a transaction's first part. */
    long START = -1;

    /** The log's ends, with all that is committed or relayed by now in between, and one transaction's fingerprint. Null while there is no log. */
    @Nullable
    Bounds bounds(long fingerprinted) throws SQLException;

    /** False while the log does not exist, as in a database that has no table yet. */
    default boolean exists() throws SQLException {
        return bounds(0) != null;
    }

    /** The end of the log once it has all that is committed by now. Where a relay writes the log, this waits for it. */
    default LogPosition head() throws SQLException {
        return storedHead();
    }

    /** The end of the log as it is. */
    default LogPosition storedHead() throws SQLException {
        Bounds bounds = bounds(0);
        if (bounds == null) {
            throw new SQLException("The database has no log yet.");
        }
        return bounds.end();
    }

    /** Tells a transaction from another that was given its number after a restore. Empty once it is pruned. */
    default String fingerprint(long transaction) throws SQLException {
        Bounds bounds = bounds(transaction);
        return bounds == null ? "" : bounds.fingerprint();
    }

    /** When a transaction came into the log, which is not before it wrote. Null if the log does not have it. */
    @Nullable
    Instant storedAt(long transaction) throws SQLException;

    /** Tells this database from every other, and outlasts a restore. */
    String identity() throws SQLException;

    /** Tells by a part's stamp whether the snapshot that a {@link Bookmark} has seen already held it. */
    default LongPredicate seenBy(String seen) {
        return stamp -> false;
    }

    /** Rises whenever there may be more to read. */
    AwaitableCounter commitSignal();

    /** Since when commits have been waiting for a relay to store them. Null while it keeps up, or if there is none. */
    default @Nullable Instant unrelayedSince() {
        return null;
    }

    /** A reader may keep what it has decoded, so each feed has its own. */
    Reader newReader();

    /** The tables that may have entries after this transaction, with those that have been dropped or renamed since. */
    List<TableName> tablesSince(long transaction) throws SQLException;

    /** Empties the log and gives it a new epoch, unless this one has ended already. It may take effect later. */
    void renewEpoch(long outdated) throws SQLException;

    /** The newest transaction that this instance has seen in the log. */
    HighWaterMark highWaterMark();

    Naming naming();

    /**
     * The two ends of the log at one moment.
     *
     * @param prunedTo the last transaction that has been pruned
     * @param head the last transaction that has been logged
     * @param fingerprint that of the transaction which was asked about, or empty if the log does not have it
     * @param newest the head or a later transaction
     */
    record Bounds(long epoch, long prunedTo, long head, String fingerprint, HighWaterMark.Mark newest) {

        public LogPosition end() {
            return LogPosition.after(epoch, head);
        }
    }

    /** What to read: the parts after an offset in a transaction, and those of later transactions. */
    record Request(long transaction, long offset, Selection selection, long fingerprinted, Limit limit) {}

    /** A page ends with the part that reaches either. */
    record Limit(int entries, long bytes) {

        public static final Limit FULL = new Limit(2000, 2L << 20);

        /** An entry's overhead on the heap, in terms of stored bytes. */
        private static final int ENTRY_BYTES = 200;

        static Limit ofBytes(long bytes) {
            return new Limit((int) Math.min(FULL.entries, bytes / ENTRY_BYTES), Math.min(FULL.bytes, bytes));
        }
    }

    /**
     * The bounds are read with the parts or after them, so that pruning cannot pass unnoticed.
     *
     * @param narrowable whether a selection of fewer tables would have been told the same of those
     * @param consumers read with the parts or after them, it changes when any consumer is paused or taken over; 0 if unknown
     */
    record Page(Bounds bounds, List<Part> parts, boolean narrowable, long consumers) {
        public Page(Bounds bounds, List<Part> parts) {
            this(bounds, parts, true, 0);
        }
    }

    /**
     * One stored piece of a transaction.
     *
     * @param offset rises within the transaction
     * @param entries those that the selection is told of
     * @param stamp what {@link #seenBy} knows its transaction by
     */
    public record Part(long transaction, long offset, List<Entry> entries, State state, long stamp) {

        public Part(long transaction, long offset, List<Entry> entries, State state) {
            this(transaction, offset, entries, state, 0);
        }

        Part with(List<Entry> some) {
            return new Part(transaction, offset, some, state, stamp);
        }

        /** What follows a part. */
        public enum State {
            MORE,
            LAST,
            /** This part is unreadable, or an earlier one is missing. */
            DAMAGED
        }
    }

    /** A page that the database was not asked for, as of some time after this moment of {@link System#nanoTime()}. */
    record Relayed(Page page, long begunAt) {}

    /** Reads and decodes pages. */
    public interface Reader {

        /** Null while there is no log. */
        @Nullable
        Page read(Request request) throws SQLException;

        /** What {@link JustStored} has after this transaction, if anything. */
        default @Nullable Relayed justStored(HighWaterMark.Mark after, Request request) throws SQLException {
            return null;
        }

        /** An offset after which the entry with this ordinal and all later ones lie. */
        default long offsetBefore(long ordinal) {
            return START;
        }
    }
}
