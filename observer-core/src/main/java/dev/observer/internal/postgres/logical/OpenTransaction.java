package dev.observer.internal.postgres.logical;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.log.PackedCodec;
import dev.observer.internal.postgres.log.PackedEntry;
import dev.observer.internal.postgres.log.Tuples;
import dev.observer.internal.relay.Decoded;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the changes of one streamed transaction into entries. */
final class OpenTransaction {

    /** Up to the layout, the columns of the table {@code log} are short. */
    private static final int SHORT_LOG_COLUMNS = 4;

    /** The kind of a row of that table which only tells when a write took place. */
    private static final String NOTE = "W";

    private final String prefix;
    private final Relations relations;
    private final PostgresConnection dedicated;
    private final Consumer<PackedEntry> sink;
    private final long commitLsn;
    private final long micros;
    private final long xid;

    /** Ordinals start at the commit's place, so that the last one tells this transaction from any other. */
    private long seq;

    private @Nullable String context;
    private @Nullable SortedEntries sorted;
    private boolean logged;
    private boolean barrier;

    OpenTransaction(
            ByteBuffer begin,
            String prefix,
            Relations relations,
            PostgresConnection dedicated,
            Consumer<PackedEntry> sink) {
        this.prefix = prefix;
        this.relations = relations;
        this.dedicated = dedicated;
        this.sink = sink;
        this.commitLsn = begin.getLong();
        this.micros = begin.getLong() + PgoutputDecoder.EPOCH_MICROS;
        this.xid = Integer.toUnsignedLong(begin.getInt());
        this.seq = commitLsn;
    }

    long commitLsn() {
        return commitLsn;
    }

    Decoded<WalPosition, PackedEntry> commit(long end) {
        return new Decoded.Commit<>(new WalPosition(end, xid, logged), barrier);
    }

    /** A stream that is opened just after the start of its commit leaves it out. */
    Decoded<WalPosition, PackedEntry> skip(String reason) {
        return new Decoded.Gap<>(
                new WalPosition(commitLsn + 1, xid, true), List.of(gap(PackedEntry.EntryLayout.UNKNOWN, reason)));
    }

    /** Any role can send a message, so one can only give its own transaction a context or have a place stored. */
    void message(WalStream.Message message) {
        ByteBuffer data = message.data();
        boolean transactional = (data.get() & 1) != 0;
        data.getLong();
        String subject = Relation.name(data);
        if (transactional && subject.equals(prefix + ".barrier")) {
            barrier = true;
        } else if (transactional && subject.equals(prefix + ".context")) {
            String text = message.whole() ? Tuples.text(data, data.getInt()) : "";
            context = text.isEmpty() ? null : text;
        }
    }

    /** {@code kind} is I, U or D. */
    void change(char kind, WalStream.Message message) throws SQLException {
        ByteBuffer data = message.data();
        Relation relation = relations.described(Integer.toUnsignedLong(data.getInt()));
        if (relation.schema().equals(prefix)) {
            ownRow(relation, message);
            return;
        }
        Relations.Published table = relations.at(relation, message.lsn(), xid);
        if (table == null) {
            return;
        }
        PackedEntry.EntryLayout shape = table.shape();
        byte first = data.get();
        if (shape == null) {
            sink.accept(gap(table, "another client altered the table, and its key could not be told"));
        } else if (!message.whole()) {
            sink.accept(gap(table, "a row was too large to log"));
        } else if (kind != 'I' && first != 'O') {
            sink.accept(gap(table, "its replica identity was not FULL"));
        } else {
            ByteBuffer row = Tuples.take(data);
            ByteBuffer after =
                    kind == 'U' ? Tuples.complete(row, Tuples.take(data.position(data.position() + 1))) : row;
            sink.accept(new PackedEntry(
                    next(), micros, kind, shape, true, kind == 'I' ? null : row, kind == 'D' ? null : after, context));
            String doubt = relations.newDoubt(table);
            if (doubt != null) {
                sink.accept(gap(table, doubt));
            }
        }
    }

    /** What a trigger or a repair has written. */
    private void ownRow(Relation relation, WalStream.Message message) throws SQLException {
        if (!relation.table().equals("log")) {
            relations.republished(xid);
            return;
        }
        ByteBuffer tuple = message.data().position(message.data().position() + 1);
        List<@Nullable String> fields = Tuples.fields(tuple, message.whole() ? Integer.MAX_VALUE : SHORT_LOG_COLUMNS);
        Function<String, @Nullable String> column =
                name -> fields.get(relation.columns().indexOf(name));
        // A restore copies in the rows of other transactions.
        if ((Long.parseLong(requireNonNull(column.apply("xid"))) & 0xFFFF_FFFFL) != xid) {
            return;
        }
        logged = true;
        if (message.whole() && NOTE.equals(column.apply("kind"))) {
            if (sorted == null) {
                sorted = new SortedEntries(dedicated, xid, Long.parseLong(requireNonNull(column.apply("seq"))));
            }
            return;
        }
        PackedEntry inItsPlace = sorted == null ? null : sorted.next(next(), micros);
        if (inItsPlace != null) {
            acceptLogged(inItsPlace);
            return;
        }
        long layout = Long.parseLong(requireNonNull(column.apply("layout")));
        acceptLogged(
                message.whole()
                        ? new PackedEntry(
                                next(),
                                micros,
                                requireNonNull(column.apply("kind")).charAt(0),
                                new PackedEntry.EntryLayout(
                                        layout, column.apply("shape"), column.apply("column_order")),
                                false,
                                PackedCodec.utf8(column.apply("old")),
                                PackedCodec.utf8(column.apply("new")),
                                column.apply("context"))
                        : gap(new PackedEntry.EntryLayout(layout, null, null), "a row was too large to log"));
    }

    /** A table can still be packed while the mode is switched. A pack needs an ordinal for each row, and has more bytes than rows. */
    private void acceptLogged(PackedEntry entry) {
        if (Character.isLowerCase(entry.kind())) {
            seq += entry.size();
            sink.accept(new PackedEntry(
                    seq, micros, entry.kind(), entry.shape(), false, entry.before(), entry.after(), entry.context()));
        } else {
            sink.accept(entry);
        }
    }

    /** The stream lists partitions. All of a table's mean the table itself. */
    void truncate(WalStream.Message message) throws SQLException {
        ByteBuffer data = message.data();
        int count = data.getInt();
        data.get();
        Map<Long, List<Relations.Published>> byRoot = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Relations.Published table =
                    relations.at(relations.described(Integer.toUnsignedLong(data.getInt())), message.lsn(), xid);
            if (table != null) {
                byRoot.computeIfAbsent(table.root(), root -> new ArrayList<>()).add(table);
            }
        }
        for (List<Relations.Published> parts : byRoot.values()) {
            Relations.Published table = parts.get(0);
            PackedEntry.EntryLayout shape =
                    Objects.requireNonNullElse(table.shape(), new PackedEntry.EntryLayout(table.layout(), null, null));
            sink.accept(
                    parts.size() >= table.leaves()
                            ? new PackedEntry(next(), micros, 'T', shape, true, null, null, context)
                            : gap(table, "one of its partitions was truncated"));
        }
    }

    private PackedEntry gap(Relations.Published table, String reason) {
        PackedEntry.EntryLayout shape = table.shape();
        return gap(shape != null ? shape : new PackedEntry.EntryLayout(table.layout(), null, null), reason);
    }

    private PackedEntry gap(PackedEntry.EntryLayout shape, String reason) {
        return new PackedEntry(next(), micros, 'G', shape, false, null, PackedCodec.utf8(reason), null);
    }

    // By twos, since an entry can make two events. The rows of one COPY share their place in the WAL.
    private long next() {
        seq += 2;
        return seq;
    }
}
