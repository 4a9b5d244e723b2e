package dev.observer.internal.mysql.binlog;

import dev.observer.internal.mysql.value.Bytes;
import dev.observer.internal.sql.SqlText;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the log's transactions. Their events are passed on as they come, and taken back by a rollback. Those after a
 * savepoint, and those of an XA transaction, are held until it is known which of them count,
 * unless they concern nobody.
 */
public final class CommittedEvents {

    private static final int STANDALONE = 1;
    private static final int HAS_GROUP = 2;
    private static final int PREPARES_XA = 64;
    private static final int COMPLETES_XA = 128;

    /** MariaDB may log an ALTER twice: as it starts, and as it commits or is rolled back. */
    private static final int ALTER_WITHOUT_EFFECT = 2 | 8;

    private static final Pattern CONTROL = Pattern.compile(
            "(BEGIN|COMMIT|SAVEPOINT|ROLLBACK TO|ROLLBACK|XA (?:START|END|COMMIT|ROLLBACK))(?: (.+))?", Pattern.DOTALL);

    private final BinlogStream stream;
    private final Collations collations;
    private final Receiver receiver;
    private final Map<String, HeldEvents> prepared = new HashMap<>();
    private final Savepoints savepoints = new Savepoints();

    /** The ids of the open transaction's tables whose rows are not held. */
    private final Set<Long> unheld = new HashSet<>();

    private @Nullable HeldEvents held;
    private @Nullable HeldEvents committing;
    private boolean inTransaction;
    private boolean withoutEffect;

    /** Is told of the log's transactions, one after another. */
    public interface Receiver {

        /** A table map, rows, or an event of an unknown kind. */
        void event(BinlogEvent event) throws SQLException;

        void statement(QueryEvent statement, long seconds) throws SQLException;

        /** Whether it has any use, as things stand, for the rows that follow this table map. */
        boolean wants(BinlogEvent tableMap) throws SQLException;

        boolean wants(QueryEvent statement) throws SQLException;

        /** The open transaction lacks this table's rows, which were not wanted when they were read. */
        void leftOut(BinlogEvent tableMap) throws SQLException;

        /** Changes to any table may be missing from the open transaction. */
        void lost(String reason);

        /** What came since the last commit does not count. */
        void rollBack();

        /** {@code newFile} says that the place is worth keeping, since earlier files may be purged. */
        void commit(BinlogPosition position, boolean newFile);
    }

    public CommittedEvents(BinlogStream stream, Collations collations, Receiver receiver) {
        this.stream = stream;
        this.collations = collations;
        this.receiver = receiver;
    }

    /** Whether {@link #step} would not wait. */
    public boolean isReady() throws IOException {
        return committing != null || stream.isReady();
    }

    /** Takes one event, for which it waits about a second at most. */
    public void step() throws IOException, SQLException {
        if (committing != null) {
            replay(committing);
            return;
        }
        BinlogEvent event = stream.next();
        if (event == null || (event.whole() && event.changesNothing())) {
            return;
        }
        if (!event.whole() && RowsEvent.of(event) == null) {
            unreadable(event);
            return;
        }
        switch (event.type()) {
            case BinlogEvent.FORMAT -> {
                abandon();
                receiver.commit(stream.position(), true);
            }
            case BinlogEvent.GTID, BinlogEvent.ANONYMOUS_GTID, BinlogEvent.TAGGED_GTID -> abandon();
            case BinlogEvent.MARIADB_GTID -> begin(event.bytes().skip(12));
            case BinlogEvent.XID -> commit();
            case BinlogEvent.XA_PREPARE -> prepare(event.bytes());
            case BinlogEvent.QUERY, BinlogEvent.COMPRESSED_QUERY -> query(event);
            default -> content(event);
        }
    }

    /** It may be the one that begins or ends a transaction, so the gap is a transaction by itself. */
    private void unreadable(BinlogEvent event) throws IOException {
        if (inTransaction && event.type() != BinlogEvent.XID && !event.isQuery()) {
            receiver.lost("an event of the binary log is damaged, or too large for the heap");
            return;
        }
        abandon();
        receiver.lost("an event of the binary log is damaged, or too large for the heap");
        commit();
    }

    private void begin(Bytes in) throws IOException {
        abandon();
        int flags = in.u8();
        inTransaction = (flags & STANDALONE) == 0;
        if ((flags & PREPARES_XA) != 0) {
            held = new HeldEvents();
        } else if ((flags & COMPLETES_XA) == 0) {
            in.skip((flags & HAS_GROUP) != 0 ? 8 : 0);
            withoutEffect = !inTransaction && in.hasMore() && (in.u8() & ALTER_WITHOUT_EFFECT) != 0;
        }
    }

    private void query(BinlogEvent event) throws IOException, SQLException {
        QueryEvent query = statementOf(event);
        Matcher control = query == null ? null : CONTROL.matcher(query.sql());
        if (control == null || !control.matches()) {
            content(event);
            return;
        }
        String name = SqlText.fold(String.valueOf(control.group(2)));
        switch (control.group(1)) {
            case "BEGIN" -> inTransaction = true;
            case "COMMIT" -> commit();
            case "ROLLBACK" -> {
                abandon();
                commit();
            }
            case "SAVEPOINT" -> savepoints.set(name, hold().mark());
            case "ROLLBACK TO" -> rollBackTo(name);
            case "XA START" -> {
                inTransaction = true;
                hold();
            }
            case "XA COMMIT", "XA ROLLBACK" -> complete(name, control.group(1).equals("XA COMMIT"));
            default -> {}
        }
    }

    private void rollBackTo(String savepoint) {
        HeldEvents.Mark mark = savepoints.get(savepoint);
        if (mark == null) {
            receiver.lost(
                    "a transaction was rolled back to a savepoint that is too far back, or not in the binary log");
        } else {
            hold().dropAfter(mark);
        }
    }

    private HeldEvents hold() {
        if (held == null) {
            held = new HeldEvents();
        }
        return held;
    }

    private void content(BinlogEvent event) throws IOException, SQLException {
        if (held != null) {
            holdIfWanted(held, event);
        } else if (!withoutEffect) {
            pass(event);
        }
        if (!inTransaction && !event.isTableMap()) {
            commit();
        }
    }

    private void holdIfWanted(HeldEvents events, BinlogEvent event) throws IOException, SQLException {
        boolean wanted;
        if (event.isTableMap()) {
            wanted = receiver.wants(event);
            if (wanted) {
                unheld.remove(TableMap.id(event));
            } else {
                unheld.add(TableMap.id(event));
                events.leaveOut(event);
            }
        } else if (event.isQuery() || event.isLoad()) {
            QueryEvent statement = statementOf(event);
            wanted = statement == null || receiver.wants(statement);
        } else {
            wanted = RowsEvent.of(event) == null || !unheld.contains(TableMap.id(event));
        }
        if (wanted) {
            events.add(event);
        }
    }

    private void pass(BinlogEvent event) throws SQLException {
        if (!event.isQuery() && !event.isLoad()) {
            receiver.event(event);
            return;
        }
        QueryEvent statement = statementOf(event);
        if (statement == null) {
            receiver.lost("a statement in the binary log could not be read");
        } else {
            receiver.statement(statement, event.seconds());
        }
    }

    private @Nullable QueryEvent statementOf(BinlogEvent event) {
        try {
            return QueryEvent.of(event, collations);
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    /** MySQL logs a commit in one phase by this event too. */
    private void prepare(Bytes in) throws IOException {
        if (in.u8() == 0) {
            long format = in.signed(4);
            int global = (int) in.unsigned(4);
            int branch = (int) in.unsigned(4);
            HexFormat hex = HexFormat.of();
            prepared.put(
                    "x'" + hex.formatHex(in.take(global)) + "',x'" + hex.formatHex(in.take(branch)) + "'," + format,
                    hold());
            held = null;
        }
        commit();
    }

    private void complete(String xid, boolean commits) throws IOException {
        HeldEvents events = prepared.remove(xid);
        if (commits && events != null) {
            held = events;
        } else if (events != null) {
            events.close();
        } else if (commits && !xid.endsWith("one phase")) {
            receiver.lost(
                    "an XA transaction was committed that had been prepared before the binary log was read from there");
        }
        commit();
    }

    private void commit() {
        committing = held;
        held = null;
        inTransaction = false;
        withoutEffect = false;
        savepoints.clear();
        unheld.clear();
        if (committing == null) {
            receiver.commit(stream.position(), false);
        }
    }

    private void replay(HeldEvents events) throws IOException, SQLException {
        BinlogEvent event = events.take();
        if (event != null) {
            pass(event);
        } else {
            for (BinlogEvent tableMap : events.leftOut()) {
                receiver.leftOut(tableMap);
            }
            events.close();
            commit();
        }
    }

    /** A transaction has no end in the log if the server crashed while it wrote it. */
    private void abandon() throws IOException {
        if (inTransaction) {
            receiver.rollBack();
        }
        if (held != null) {
            held.close();
        }
        held = null;
        inTransaction = false;
        savepoints.clear();
        unheld.clear();
    }

    /** Removes the temporary files. */
    public void close() throws IOException {
        for (HeldEvents events : Stream.concat(prepared.values().stream(), Stream.of(held, committing))
                .filter(Objects::nonNull)
                .toList()) {
            events.close();
        }
    }
}
