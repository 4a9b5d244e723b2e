package dev.observer.internal.postgres;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Assembler;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.durable.DurableLog;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One reader's place in the log. It hands entries on, and says so where it finds that some are lost. */
final class LogCursor {

    private static final long END = Place.END;

    private static final String NUMBER = "SELECT * FROM @schema@.number_commits()";
    private static final String STATUS = "SELECT * FROM @schema@.status(?)";
    /** The status comes after the page: if nothing had been pruned by then, nothing was missing from it. */
    private static final String PAGE = "SELECT * FROM @schema@.read_page(?, ?, ?, ?, ?); " + STATUS;

    private static final int PAGE_ROWS = 2000;
    private static final long PAGE_BYTES = 2L << 20;
    /** An entry is on the heap several times over while it is decoded. */
    private static final long LARGEST_ENTRY = Runtime.getRuntime().maxMemory() / 10;

    private final CaptureContext context;
    private final Supplier<Naming> naming;
    private final Supplier<Selection> selections;
    private final Consumer<Chunk> sink;
    private LongPredicate seen = xid -> false;
    private @Nullable EntryDecoder decoder;
    private @Nullable Assembler transaction;
    private long epoch;
    private long position;
    private long seq = END;
    /** The last transaction that was read whole, by which a rewound server gives itself away. */
    private long witnessPosition;

    private @Nullable String witness;
    private @Nullable Entry lastGap;

    LogCursor(CaptureContext context, Supplier<Naming> naming, Supplier<Selection> selections, Consumer<Chunk> sink) {
        this.selections = selections;
        this.sink = sink;
        this.context = context;
        this.naming = naming;
    }

    /** The end of the log, and how many transactions this very call numbered. */
    record Head(long epoch, long position, long numbered) {}

    private record Status(
            long epoch, long prunedTo, @Nullable String witness) {}

    static Head number(Queries queries) throws SQLException {
        return Queries.first(queries.write(NUMBER, LogCursor::head));
    }

    /** Starts after all that is committed by now. */
    void startAtEnd(Queries queries) throws SQLException {
        Head head = number(queries);
        moveTo(head.epoch(), head.position());
        witness = queries.one(STATUS, LogCursor::status, witnessPosition).witness();
    }

    /** Within a transaction it starts one entry early, since an entry can make two events. */
    void startAt(DurableLog.Bookmark bookmark) {
        Place place = bookmark.place();
        moveTo(place.epoch(), place.transaction());
        seq = place.ordinal() == END ? END : place.ordinal() - 2;
        seen = PostgresSnapshot.seenBy(bookmark.seen());
    }

    /** Null within a transaction. */
    @Nullable
    Place place() {
        return seq == END ? Place.after(epoch, position) : null;
    }

    /** Numbers what has been committed, and makes sure that the log is still the one that was read. */
    Head look(Queries queries) throws SQLException {
        List<Object> answers = queries.write(NUMBER + "; " + STATUS, LogCursor::answer, witnessPosition);
        return verify(only(Head.class, answers), only(Status.class, answers), queries);
    }

    /** Looks, and reads a page in the same round trip. The page is read after the numbering has committed. */
    Head lookAndRead(Queries queries) throws SQLException {
        List<Object> answers;
        try {
            answers = queries.query(
                    Queries.writing(NUMBER) + "; " + PAGE,
                    LogCursor::answer,
                    position,
                    seq,
                    PAGE_ROWS,
                    PAGE_BYTES,
                    LARGEST_ENTRY,
                    witnessPosition);
        } catch (SQLException failure) {
            requireBadData(failure);
            Head head = look(queries);
            if (!hasReached(head)) {
                readPage(head, queries);
            }
            return head;
        }
        long asked = epoch;
        Head head = verify(only(Head.class, answers), only(Status.class, answers), queries);
        if (epoch == asked && !hasReached(head)) {
            take(answers, head, queries);
        }
        return head;
    }

    private Head verify(Head found, Status status, Queries queries) throws SQLException {
        Head head = found;
        boolean rewound = head.position() < position
                || (witness != null && status.prunedTo() < witnessPosition && !witness.equals(status.witness()));
        if (head.epoch() == epoch && rewound) {
            // Positions are being given out for a second time, and ids must not be.
            queries.write("SELECT @schema@.renew_epoch(?)", epoch);
            head = number(queries);
        }
        if (head.epoch() != epoch) {
            seen = xid -> false;
            skipTo(
                    head.epoch(),
                    0,
                    "the database was restored or rewound, or Observer's schema was installed anew",
                    queries);
        }
        return head;
    }

    long epoch() {
        return epoch;
    }

    boolean hasReached(Head head) {
        return head.epoch() != epoch || position > head.position() || (position == head.position() && seq == END);
    }

    /** Moves on by a page towards the head. */
    void readPage(Head head, Queries queries) throws SQLException {
        try {
            read(head, queries, PAGE_ROWS, LARGEST_ENTRY);
        } catch (SQLException failure) {
            requireBadData(failure);
            try {
                read(head, queries, 1, LARGEST_ENTRY);
            } catch (SQLException again) {
                requireBadData(again);
                read(head, queries, 1, -1);
            }
        }
    }

    /** Reports tables as missed, for a reason that the log does not hold. */
    void report(List<TableName> tables, String reason) {
        if (!tables.isEmpty()) {
            Assembler assembler = transaction != null ? transaction : newTransaction(position);
            assembler.add(new Entry.Gap(seq, Instant.now(), tables, reason));
            if (transaction == null) {
                assembler.finish();
            }
        }
    }

    private void read(Head head, Queries queries, int rows, long largest) throws SQLException {
        take(queries.query(PAGE, LogCursor::answer, position, seq, rows, PAGE_BYTES, largest, 0L), head, queries);
    }

    private void take(List<Object> answers, Head head, Queries queries) throws SQLException {
        Status status = only(Status.class, answers);
        List<LogRow> rows = all(LogRow.class, answers);
        if (status.epoch() != epoch) {
            look(queries);
        } else if (status.prunedTo() > position || (status.prunedTo() == position && seq != END)) {
            skipTo(epoch, status.prunedTo(), "its reader fell behind by more than observer.log allows", queries);
        } else if (rows.isEmpty()) {
            skipTo(epoch, head.position(), "entries were deleted from the log", queries);
        } else {
            for (LogRow row : rows) {
                accept(row, queries);
            }
        }
    }

    private void accept(LogRow row, Queries queries) throws SQLException {
        if (row.position() != (seq == END ? position + 1 : position)) {
            skipTo(epoch, row.position() - 1, "entries were deleted from the log", queries);
        }
        List<Entry> entries = seen.test(row.xid()) ? List.of() : decoder().decode(row, queries);
        Assembler assembler = transaction != null ? transaction : newTransaction(row.position());
        for (Entry entry : entries) {
            if (entry instanceof Entry.Reshape) {
                context.clock().tick();
            }
            // A bulk write to a table in trouble logs the same gap for each of its rows.
            if (!(entry instanceof Entry.Gap
                    && lastGap != null
                    && lastGap.tables().equals(entry.tables()))) {
                assembler.add(entry);
            }
            lastGap = entry instanceof Entry.Gap ? entry : null;
        }
        transaction = assembler;
        position = row.position();
        seq = row.seq();
        if (row.witness() != null) {
            assembler.finish();
            moveTo(epoch, row.position());
            witness = row.witness();
        }
    }

    private void skipTo(long newEpoch, long newPosition, String reason, Queries queries) throws SQLException {
        List<TableName> tables = decoder().observedTables(queries);
        if (transaction != null) {
            transaction.finish();
        }
        moveTo(newEpoch, newPosition);
        context.clock().tick();
        report(tables, reason);
    }

    private void moveTo(long newEpoch, long newPosition) {
        epoch = newEpoch;
        position = newPosition;
        seq = END;
        witnessPosition = newPosition;
        witness = null;
        transaction = null;
        lastGap = null;
    }

    private Assembler newTransaction(long number) {
        return new Assembler(epoch, number, context.settings().delivery().maxBatchSize(), sink);
    }

    private EntryDecoder decoder() {
        Selection selection = selections.get();
        if (decoder == null || !decoder.suits(selection, naming.get())) {
            decoder = new EntryDecoder(selection, naming.get());
        }
        return decoder;
    }

    private static Object answer(ResultSet row) throws SQLException {
        ResultSetMetaData columns = row.getMetaData();
        if (columns.getColumnCount() > 3) {
            return LogRow.read(row);
        }
        return columns.getColumnLabel(1).equals("epoch") ? status(row) : head(row);
    }

    private static <T> List<T> all(Class<T> type, List<Object> answers) {
        return answers.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private static <T> T only(Class<T> type, List<Object> answers) throws SQLException {
        return Queries.first(all(type, answers));
    }

    private static Head head(ResultSet row) throws SQLException {
        return new Head(row.getLong(1), row.getLong(2), row.getLong(3));
    }

    private static Status status(ResultSet row) throws SQLException {
        return new Status(row.getLong(1), row.getLong(2), row.getString(3));
    }

    /** Passes for text that cannot be sent, damaged storage, and a value past the server's limits. */
    private static void requireBadData(SQLException failure) throws SQLException {
        if (!Queries.isState(failure, "22", "XX", "54")) {
            throw failure;
        }
    }
}
