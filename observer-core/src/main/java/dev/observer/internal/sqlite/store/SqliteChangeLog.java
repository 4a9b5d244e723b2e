package dev.observer.internal.sqlite.store;

import dev.observer.internal.entry.ChunkCodec;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.entry.EntryFilter;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.log.HighWaterMark;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.LogConnection;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.durable.StoredLogTables;
import dev.observer.internal.support.AwaitableCounter;
import java.io.Reader;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the log in the database file. */
final class SqliteChangeLog implements ChangeLog {

    private static final Log LOG = LogFactory.getLog(SqliteChangeLog.class);

    private final LogConnection connection;
    private final StoredLog storedLog;
    private final Naming naming;
    private final StoredLogTables tables;
    private final HighWaterMark mark;

    private volatile String identity = "";
    private volatile long identifiedEpoch;

    /** {@code found} is how this process first found the log, on the connection {@code first}. */
    SqliteChangeLog(
            LogConnection connection,
            StoredLog storedLog,
            Naming naming,
            MarkFile file,
            RawConnection first,
            StoredLogTables.@Nullable Meta found)
            throws SQLException {
        this.connection = connection;
        this.storedLog = storedLog;
        this.naming = naming;
        this.tables = storedLog.tables();
        HighWaterMark.Mark stored = HighWaterMark.Mark.NONE;
        if (found != null) {
            stored = file.read(first.outsideTransaction(() -> tables.identity(first)));
            if (!stored.equals(HighWaterMark.Mark.NONE) && stored.epoch() != found.epoch()) {
                // The file is from an epoch that has ended, so it lacks whatever came after.
                stored = new HighWaterMark.Mark(found.epoch(), Long.MAX_VALUE, "");
            }
        }
        this.mark = new HighWaterMark(stored, newest -> file.write(identity, newest));
    }

    @Override
    public @Nullable Bounds bounds(long fingerprinted) throws SQLException {
        Page page = read(fingerprinted, (sql, head) -> List.of());
        return page == null ? null : page.bounds();
    }

    @Override
    public @Nullable Instant storedAt(long transaction) throws SQLException {
        String millis = fingerprint(transaction);
        return millis.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(millis));
    }

    @Override
    public Reader newReader() {
        return request -> read(request.fingerprinted(), (sql, head) -> parts(sql, request, head));
    }

    private interface PartSource {
        List<Part> upTo(RawConnection sql, long head) throws SQLException;
    }

    private @Nullable Page read(long fingerprinted, PartSource source) throws SQLException {
        return connection
                .read(sql -> Optional.ofNullable(read(sql, fingerprinted, source)))
                .orElse(null);
    }

    private @Nullable Page read(RawConnection sql, long fingerprinted, PartSource source) throws SQLException {
        StoredLogTables.Meta meta = tables.metaIfAny(sql);
        if (meta == null) {
            return null;
        }
        if (identifiedEpoch != meta.epoch()) {
            identity = tables.identity(sql);
            identifiedEpoch = meta.epoch();
        }
        String fingerprint = fingerprint(sql, fingerprinted);
        HighWaterMark.Mark newest = new HighWaterMark.Mark(
                meta.epoch(), meta.head(), fingerprinted == meta.head() ? fingerprint : fingerprint(sql, meta.head()));
        return new Page(
                new Bounds(meta.epoch(), meta.prunedTo(), meta.head(), fingerprint, newest),
                source.upTo(sql, meta.head()));
    }

    private String fingerprint(RawConnection sql, long transaction) throws SQLException {
        String[] writtenAt = {""};
        sql.read(
                tables.sql("SELECT at FROM @log WHERE part = 0 AND tx = ?"),
                statement -> writtenAt[0] = Long.toString(sql.db().column_long(statement, 0)),
                transaction);
        return writtenAt[0];
    }

    private List<Part> parts(RawConnection sql, Request request, long head) throws SQLException {
        List<Part> parts = new ArrayList<>();
        if (request.transaction() > head) {
            return parts;
        }
        EntryFilter entryFilter = new EntryFilter(request.selection(), naming());
        sql.read(
                tables.sql("SELECT tx, part, last, body FROM @log WHERE (tx, part) > (?, ?) ORDER BY tx, part"),
                statement -> {
                    Part previous = new Part(request.transaction(), request.offset(), List.of(), Part.State.MORE);
                    long entries = 0;
                    long bytes = 0;
                    do {
                        byte[] body = sql.value(statement, 3) instanceof byte[] stored ? stored : new byte[0];
                        Part.State state = sql.db().column_long(statement, 2) != 0 ? Part.State.LAST : Part.State.MORE;
                        previous = decode(
                                new Part(
                                        sql.db().column_long(statement, 0),
                                        sql.db().column_long(statement, 1),
                                        List.of(),
                                        state),
                                body,
                                previous,
                                entryFilter);
                        parts.add(previous);
                        entries += Math.max(1, previous.entries().size());
                        bytes += body.length;
                    } while (entries < request.limit().entries()
                            && bytes < request.limit().bytes()
                            && sql.step(statement));
                },
                request.transaction(),
                request.offset());
        return parts;
    }

    private static Part decode(Part stored, byte[] body, Part previous, EntryFilter entryFilter) {
        try {
            long expected = stored.transaction() == previous.transaction() ? previous.offset() + 1 : 0;
            Assert.isTrue(stored.offset() == expected, "a part is missing");
            List<Entry> entries = ChunkCodec.decode(body).entries().stream()
                    .map(entryFilter::of)
                    .filter(Objects::nonNull)
                    .toList();
            return new Part(stored.transaction(), stored.offset(), entries, stored.state());
        } catch (RuntimeException damaged) {
            // The exception is not logged, since it may hold row data.
            LOG.error("Could not understand part " + stored.offset() + " of transaction " + stored.transaction()
                    + " in the log.");
            return new Part(stored.transaction(), stored.offset(), List.of(), Part.State.DAMAGED);
        }
    }

    @Override
    public List<TableName> tablesSince(long transaction) throws SQLException {
        List<TableName> names = new ArrayList<>(storedLog.knownTables());
        if (transaction != LogPosition.END) {
            connection
                    .read(sql -> tables.droppedSince(sql, transaction))
                    .forEach(name -> names.add(new TableName("main", name)));
        }
        return names;
    }

    @Override
    public void renewEpoch(long outdated) {
        storedLog.later("epoch", sql -> tables.meta(sql).epoch() == outdated && tables.renewEpoch(sql));
    }

    @Override
    public String identity() throws SQLException {
        return connection.read(tables::identity);
    }

    @Override
    public AwaitableCounter commitSignal() {
        return storedLog.commitSignal();
    }

    @Override
    public HighWaterMark highWaterMark() {
        return mark;
    }

    @Override
    public Naming naming() {
        return naming;
    }
}
