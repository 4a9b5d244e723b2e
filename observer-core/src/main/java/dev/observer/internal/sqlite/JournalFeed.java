package dev.observer.internal.sqlite;

import dev.observer.internal.config.Selection;
import dev.observer.internal.delivery.Assembler;
import dev.observer.internal.delivery.Chunk;
import dev.observer.internal.delivery.ChunkCodec;
import dev.observer.internal.delivery.Entry;
import dev.observer.internal.delivery.Narrowing;
import dev.observer.internal.delivery.Place;
import dev.observer.internal.durable.DurableLog;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One reader's place in the log in the file. It says so where it finds that entries are lost. */
final class JournalFeed implements DurableLog.Feed {
    /** The place before a log that does not exist yet, whatever its epoch will be. */
    static final Place BEFORE_ANY = Place.after(0, 0);

    private static final Log LOG = LogFactory.getLog(JournalFeed.class);
    private static final int PAGE_ENTRIES = 2000;
    private static final long PAGE_BYTES = 2L << 20;

    private final OwnConnection connection;
    private final Shared shared;
    private final Supplier<Selection> selection;
    private final List<Chunk> chunks = new ArrayList<>();
    private Narrowing narrowing;
    private @Nullable Assembler open;
    private long epoch;
    private long passed;
    private long nextPart;

    JournalFeed(OwnConnection connection, Shared shared, Place after, Supplier<Selection> selection) {
        this.connection = connection;
        this.shared = shared;
        this.selection = selection;
        this.narrowing = new Narrowing(selection.get(), SqliteDialect.NAMING);
        this.epoch = after.epoch();
        this.passed = after.passed();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public DurableLog.Page next() throws SQLException {
        if (narrowing.selection() != selection.get()) {
            narrowing = new Narrowing(selection.get(), SqliteDialect.NAMING);
        }
        boolean atEnd = connection.read(this::read);
        DurableLog.Page page =
                new DurableLog.Page(List.copyOf(chunks), open == null ? Place.after(epoch, passed) : null, atEnd);
        chunks.clear();
        return page;
    }

    private boolean read(Native sql) throws SQLException {
        Journal journal = shared.journal();
        JournalTables.Meta meta = journal.tables().metaIfAny(sql);
        if (meta == null) {
            return true;
        }
        if (epoch == BEFORE_ANY.epoch()) {
            epoch = meta.epoch();
        } else if (epoch != meta.epoch()) {
            skipTo(meta.epoch(), meta.prunedTo(), "the database was restored, or Observer's log was made anew");
        } else if (meta.head() < passed) {
            long rewound = epoch;
            journal.later(
                    "epoch",
                    writer -> journal.tables().meta(writer).epoch() == rewound
                            && journal.tables().renewEpoch(writer));
            return true;
        }
        if (meta.prunedTo() > passed) {
            skipTo(epoch, meta.prunedTo(), "its reader fell behind by more than observer.log allows");
        }
        if (passed < meta.head() && !readPage(sql)) {
            skipTo(epoch, meta.head(), "entries were deleted from the log");
        }
        return passed >= meta.head();
    }

    /** False if it found nothing. */
    private boolean readPage(Native sql) throws SQLException {
        boolean[] found = {false};
        sql.read(
                shared.journal()
                        .tables()
                        .sql("SELECT tx, part, last, body FROM @log WHERE (tx, part) >= (?, ?) ORDER BY tx, part"),
                statement -> {
                    found[0] = true;
                    long entries = 0;
                    long bytes = 0;
                    do {
                        byte[] body = sql.value(statement, 3) instanceof byte[] stored ? stored : new byte[0];
                        bytes += body.length;
                        entries += accept(
                                sql.db().column_long(statement, 0),
                                sql.db().column_long(statement, 1),
                                sql.db().column_long(statement, 2) != 0,
                                body);
                    } while (entries < PAGE_ENTRIES && bytes < PAGE_BYTES && sql.step(statement));
                },
                passed + 1,
                nextPart);
        return found[0];
    }

    private int accept(long transaction, long part, boolean last, byte[] body) {
        if (transaction != passed + 1) {
            skipTo(epoch, transaction - 1, "entries were deleted from the log");
        }
        Assembler assembler = open != null ? open : assembler(transaction);
        List<Entry> entries;
        try {
            Assert.isTrue(part == nextPart, "a part is missing");
            entries = ChunkCodec.decode(body).entries().stream()
                    .map(narrowing::of)
                    .filter(Objects::nonNull)
                    .toList();
        } catch (RuntimeException damaged) {
            // The exception is not logged, since it may hold row data.
            LOG.error("Could not understand part " + part + " of transaction " + transaction + " in the log.");
            skipTo(epoch, transaction, "a log entry could not be understood");
            return PAGE_ENTRIES;
        }
        entries.forEach(assembler::add);
        if (last) {
            assembler.finish();
            passed = transaction;
        }
        open = last ? null : assembler;
        nextPart = last ? 0 : part + 1;
        return Math.max(1, entries.size());
    }

    private void skipTo(long newEpoch, long transaction, String reason) {
        // The unfinished transaction must not look finished, or a cursor would be saved past the gap.
        if (open != null) {
            open.interrupt();
        }
        open = null;
        nextPart = 0;
        epoch = newEpoch;
        passed = transaction;
        Entry gap = narrowing.of(new Entry.Gap(Place.END, Instant.now(), shared.knownTables(), reason));
        if (gap != null) {
            chunks.add(new Chunk(epoch, transaction, List.of(gap), true, 0));
        }
    }

    private Assembler assembler(long transaction) {
        return new Assembler(epoch, transaction, shared.maxBatchSize(), chunks::add);
    }
}
