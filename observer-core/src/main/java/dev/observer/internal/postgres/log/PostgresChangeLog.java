package dev.observer.internal.postgres.log;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.log.JustStored;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.state.Migrator;
import dev.observer.internal.support.AwaitableCounter;
import java.io.Reader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Reads the log's tables. A transaction has no position until a reader numbers it, so every read does that first. */
public final class PostgresChangeLog implements ChangeLog {

    private static final Log LOG = LogFactory.getLog(PostgresChangeLog.class);

    private static final String STATUS = "SELECT * FROM @schema@.status(?)";
    private static final String NUMBER = "SELECT * FROM @schema@.number_commits()";
    /** The status comes after the page: if nothing had been pruned by then, nothing was missing from it. */
    private static final String PAGE = "SELECT * FROM @schema@.read_log(?, ?, ?, ?, ?, ?); " + STATUS;

    /** An entry is on the heap several times over while it is decoded. */
    public static final long LARGEST_ENTRY = Runtime.getRuntime().maxMemory() / 10;

    private final PostgresConnection dedicated;
    private final Supplier<Naming> naming;
    private final Relaying relaying;
    private final BulkAdvice advice;
    private final HighWaterMark mark;
    private final AwaitableCounter commitSignal = new AwaitableCounter();
    private final AtomicBoolean numbered = new AtomicBoolean();

    /** {@code found} is how this instance first found the log. */
    public PostgresChangeLog(
            PostgresConnection dedicated, Supplier<Naming> naming, Relaying relaying, BulkAdvice advice, Bounds found) {
        this.advice = advice;
        this.relaying = relaying;
        this.dedicated = dedicated;
        this.naming = naming;
        this.mark = new HighWaterMark(found.newest(), newest -> {});
    }

    /** The end of the log, and how many transactions this very call numbered. */
    private record Head(long epoch, long position, long numbered, boolean relaying) {}

    private record Status(long prunedTo, String fingerprint, HighWaterMark.Mark newest, long consumers) {}

    /** The rows of several statements that were sent together. */
    private record Results(List<Object> rows) {

        <T> List<T> all(Class<T> type) {
            return rows.stream().filter(type::isInstance).map(type::cast).toList();
        }

        Bounds bounds() throws SQLException {
            Head head = Queries.first(all(Head.class));
            Status status = Queries.first(all(Status.class));
            HighWaterMark.Mark newest = status.newest();
            // A new epoch may have begun between the statements.
            long end = head.epoch() == newest.epoch() ? Math.max(head.position(), status.prunedTo()) : 0;
            return new Bounds(
                    newest.epoch(),
                    status.prunedTo(),
                    end,
                    status.fingerprint(),
                    newest.transaction() < end ? new HighWaterMark.Mark(newest.epoch(), end, "") : newest);
        }
    }

    public static Bounds bounds(Queries queries) throws SQLException {
        return look(queries, 0).bounds();
    }

    @Override
    public LogPosition head() throws SQLException {
        LogPosition numberedEnd = storedHead();
        return relaying.catchUp() ? storedHead() : numberedEnd;
    }

    @Override
    public Bounds bounds(long fingerprinted) throws SQLException {
        return boundsOf(dedicated.call(queries -> look(queries, fingerprinted)));
    }

    private static Results look(Queries queries, long fingerprinted) throws SQLException {
        return new Results(
                queries.prepared(() -> queries.write(NUMBER + "; " + STATUS, PostgresChangeLog::row, fingerprinted)));
    }

    private Bounds boundsOf(Results results) throws SQLException {
        Head head = Queries.first(results.all(Head.class));
        relaying.found(head.relaying());
        if (head.numbered() > 0) {
            numbered.set(true);
        }
        return results.bounds();
    }

    /** Tells other instances to look, if this one has numbered any transaction since it last did. */
    public void notifyOthers() {
        if (numbered.getAndSet(false)) {
            try {
                dedicated.call(queries -> queries.prepared(
                        () -> queries.write("SET LOCAL synchronous_commit = off; NOTIFY @schema@", row -> true)));
            } catch (SQLException failure) {
                LOG.debug("Could not notify other instances. They will poll.", failure);
            }
        }
    }

    @Override
    public @Nullable Instant storedAt(long transaction) throws SQLException {
        List<Instant> found = dedicated.call(queries -> queries.query(
                "SELECT (extract(epoch FROM at) * 1000000)::bigint FROM @schema@.tx WHERE position = ?",
                row -> Instant.EPOCH.plus(row.getLong(1), ChronoUnit.MICROS),
                transaction));
        return found.isEmpty() ? null : found.get(0);
    }

    @Override
    public Reader newReader() {
        return new PageReader();
    }

    /** A layout outlasts its table by a week, and for as long as any consumer has missed a part of the log. */
    @Override
    public List<TableName> tablesSince(long transaction) throws SQLException {
        return dedicated.call(queries -> queries.query(
                "SELECT DISTINCT shape[1], shape[2] FROM @schema@.layout WHERE (retired_at IS NULL OR ?) AND cardinality(shape) >= 2",
                row -> new TableName(String.valueOf(row.getString(1)), String.valueOf(row.getString(2))),
                transaction != LogPosition.END));
    }

    @Override
    public void renewEpoch(long outdated) throws SQLException {
        dedicated.call(queries -> queries.write("SELECT @schema@.renew_epoch(?)", row -> true, outdated));
    }

    /** It is installed before anything can ask. */
    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public String identity() throws SQLException {
        return dedicated.call(queries -> queries.one("SELECT identity FROM @schema@.meta", row -> row.getString(1)));
    }

    @Override
    public LongPredicate seenBy(String seen) {
        return SnapshotReader.seenBy(seen);
    }

    @Override
    public @Nullable Instant unrelayedSince() {
        return relaying.unrelayedSince();
    }

    @Override
    public AwaitableCounter commitSignal() {
        return commitSignal;
    }

    @Override
    public HighWaterMark highWaterMark() {
        return mark;
    }

    @Override
    public Naming naming() {
        return naming.get();
    }

    private static Object row(ResultSet row) throws SQLException {
        return switch (row.getMetaData().getColumnCount()) {
            case 4 -> new Head(row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4));
            case 7 -> {
                Migrator.requireKnown("Observer's schema", row.getLong(6));
                yield new Status(
                        row.getLong(2),
                        Objects.toString(row.getString(3), ""),
                        new HighWaterMark.Mark(row.getLong(1), row.getLong(4), Objects.toString(row.getString(5), "")),
                        row.getLong(7));
            }
            default -> LogRow.read(row);
        };
    }

    private final class PageReader implements Reader {

        private @Nullable EntryDecoder decoder;

        @Override
        public Page read(Request request) throws SQLException {
            return dedicated.call(queries -> {
                Results results = queries.prepared(() -> fetchWhatIsReadable(request, queries));
                long consumers = Queries.first(results.all(Status.class)).consumers();
                return decode(boundsOf(results), consumers, results.all(LogRow.class), request, queries);
            });
        }

        @Override
        public @Nullable Relayed justStored(HighWaterMark.Mark after, Request request) throws SQLException {
            JustStored.Batch<List<PackedTransaction>> batch =
                    relaying.justStored().takeAfter(after);
            if (batch == null) {
                return null;
            }
            List<LogRow> rows =
                    batch.content().stream().map(PackedTransaction::toRow).toList();
            return new Relayed(
                    dedicated.call(queries -> decode(batch.bounds(), batch.consumers(), rows, request, queries)),
                    batch.begunAt());
        }

        /** One entry early, since an entry can make two events. */
        @Override
        public long offsetBefore(long ordinal) {
            return Math.max(START, ordinal - 2);
        }

        /** Narrows down to the entry that cannot be sent, and then takes it without its values. */
        private Results fetchWhatIsReadable(Request request, Queries queries) throws SQLException {
            try {
                return fetch(request, queries, request.limit().entries(), LARGEST_ENTRY);
            } catch (SQLException failure) {
                requireBadData(failure);
            }
            try {
                return fetch(request, queries, 1, LARGEST_ENTRY);
            } catch (SQLException failure) {
                requireBadData(failure);
            }
            return fetch(request, queries, 1, -1);
        }

        private Results fetch(Request request, Queries queries, int rows, long largest) throws SQLException {
            return new Results(queries.writeThenQuery(
                    NUMBER,
                    PAGE,
                    PostgresChangeLog::row,
                    request.transaction(),
                    request.offset(),
                    rows,
                    request.limit().bytes(),
                    largest,
                    decoderFor(request).unwanted(),
                    request.fingerprinted()));
        }

        private EntryDecoder decoderFor(Request request) {
            if (decoder == null || !decoder.suits(request.selection(), naming())) {
                decoder = new EntryDecoder(request.selection(), naming());
            }
            return decoder;
        }

        private Page decode(Bounds bounds, long consumers, List<LogRow> rows, Request request, Queries queries)
                throws SQLException {
            EntryDecoder current = decoderFor(request);
            advice.read(rows, queries, naming());
            long drifted = current.drifted();
            List<Part> parts = new ArrayList<>(rows.size());
            for (LogRow row : rows) {
                if (row.kind().equals(LogRow.SKIPPED_UP_TO)) {
                    for (long next = parts.get(parts.size() - 1).transaction() + 1; next < row.position(); next++) {
                        parts.add(new Part(next, Long.MAX_VALUE, List.of(), Part.State.LAST));
                    }
                }
                boolean whole = !row.kind().equals(LogRow.INCOMPLETE);
                parts.add(new Part(
                        row.position(),
                        row.seq(),
                        !whole ? List.of() : current.decode(row, queries),
                        !whole ? Part.State.DAMAGED : row.fingerprint() != null ? Part.State.LAST : Part.State.MORE,
                        row.xid()));
            }
            // A write under another name is a change to whoever wants that name, and a gap to whoever wants only the
            // former.
            return new Page(bounds, parts, current.drifted() == drifted, consumers);
        }

        /** Passes for text that cannot be sent, damaged storage, and a value past the server's limits. */
        private void requireBadData(SQLException failure) throws SQLException {
            if (!Queries.isState(failure, "22", "XX", "54")) {
                throw failure;
            }
        }
    }
}
