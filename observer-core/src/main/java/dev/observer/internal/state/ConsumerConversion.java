package dev.observer.internal.state;

import dev.observer.Position;
import dev.observer.internal.entry.LogPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/**
 * Converts the consumers of formats 1 and 2, and is the only code that knows their texts. One that it has yet to convert
 * has no {@code left_out}.
 */
final class ConsumerConversion {

    private static final String WIDENED = "\nwidened at ";
    private static final String LEFT_OUT = "\nleft out ";
    private static final String PAUSED_BY_OPERATOR = "an operator has paused it";

    /** The token held the revision in its upper half. */
    private static final long REVISION = 1L << 32;

    /** Notes were dead letters, under the consumer's name after one of these. */
    private static final Map<String, ConsumerTable.Note> NOTES = Map.of(
            "destination:", ConsumerTable.Note.DESTINATION,
            "excluding:", ConsumerTable.Note.MATCHED_EXCLUSIONS,
            "without:", ConsumerTable.Note.EXCLUDED_TABLES);

    private final Connection connection;
    private final StateSql sql;

    ConsumerConversion(Connection connection, StateSql sql) {
        this.connection = connection;
        this.sql = sql;
    }

    private record Old(
            String name,
            String tables,
            boolean snapshot,
            boolean due,
            LogPosition cursor,
            long token,
            boolean byOperator) {}

    void run() throws SQLException {
        List<Old> consumers = sql.of("""
                SELECT name, declaration, takes_snapshots, snapshot_due, epoch, tx, ordinal, token, reason
                FROM @consumer WHERE left_out IS NULL""")
                .query(
                        connection,
                        row -> new Old(
                                row.getString(1),
                                row.getString(2),
                                row.getInt(3) != 0,
                                row.getInt(4) != 0,
                                new LogPosition(row.getLong(5), row.getLong(6), row.getLong(7)),
                                row.getLong(8),
                                String.valueOf(row.getString(9)).startsWith(PAUSED_BY_OPERATOR)));
        for (Old consumer : consumers) {
            convertRow(consumer);
            moveNotes(consumer.name());
            numberLetters(consumer.name());
        }
        update("UPDATE @consumer SET warning = reason, reason = NULL WHERE state = 'ACTIVE' AND reason IS NOT NULL");
        // No consumer's name has a colon.
        update("DELETE FROM @dead_letter WHERE consumer LIKE '%:%'");
    }

    private void convertRow(Old old) throws SQLException {
        List<String> lines = List.of(old.tables().split(LEFT_OUT, -1));
        String[] head = lines.get(0).split(WIDENED, 2);
        // A cursor that has moved since tables were added has passed over their changes.
        boolean due = old.due()
                || (head.length > 1
                        && (old.snapshot()
                                || !LogPosition.of(Position.parse(head[1])).covers(old.cursor())));
        List<DeclaredFilter> declared = filters(head[0]);
        List<DeclaredFilter> leftOut =
                lines.stream().skip(1).flatMap(line -> filters(line).stream()).toList();
        update(
                "UPDATE @consumer SET declaration = ?, left_out = ?, replaced = ?, snapshot_due = ?, token = ?, revision = ? WHERE name = ?",
                DeclaredFilter.encode(declared),
                DeclaredFilter.encode(leftOut),
                withoutReturned(declared, leftOut),
                due ? 1 : 0,
                old.token() % REVISION,
                old.token() / REVISION,
                old.name());
        if (old.byOperator()) {
            update("UPDATE @consumer SET paused_by = 'operator' WHERE name = ?", old.name());
        }
    }

    /** A table stayed among those left out until its return had been reported. So it counts as lacking until now. */
    private static @Nullable String withoutReturned(List<DeclaredFilter> declared, List<DeclaredFilter> leftOut) {
        List<DeclaredFilter> narrowed = declared.stream()
                .map(filter -> {
                    Stream<String> returned = leftOut.stream()
                            .flatMap(former -> former.included().stream()
                                    .filter(table -> !table.contains("*")
                                            || (former.excluded().containsAll(filter.excluded())
                                                    && PatternMatchUtils.simpleMatch(
                                                            filter.included().toArray(String[]::new), table))));
                    return new DeclaredFilter(
                            filter.included(),
                            Stream.concat(filter.excluded().stream(), returned).toList());
                })
                .toList();
        return narrowed.equals(declared) ? null : DeclaredFilter.encode(narrowed) + "\n";
    }

    /** From {@code [a, b]-[excluded]} for each method. A name may hold brackets, and within quotes anything. */
    private static List<DeclaredFilter> filters(String text) {
        List<DeclaredFilter> filters = new ArrayList<>();
        String rest = text + "[";
        for (int at = 1; at < rest.length(); ) {
            List<String> included = new ArrayList<>();
            List<String> excluded = new ArrayList<>();
            at = readList(rest, readList(rest, at, "]-[", included), "][", excluded);
            filters.add(new DeclaredFilter(included, excluded));
        }
        return filters;
    }

    /** Returns where the text goes on after {@code end}. */
    private static int readList(String text, int from, String end, List<String> patterns) {
        int start = from;
        int at = from;
        while (at < text.length() && !text.startsWith(end, at)) {
            if (text.startsWith(", ", at)) {
                patterns.add(text.substring(start, at));
                at += 2;
                start = at;
            } else if (text.charAt(at) == '"' && (at == start || text.charAt(at - 1) == '.')) {
                at = afterQuotes(text, at);
            } else {
                at++;
            }
        }
        if (at > start) {
            patterns.add(text.substring(start, at));
        }
        return at + end.length();
    }

    private static int afterQuotes(String text, int opening) {
        int at = opening;
        while (text.startsWith("\"", at)) {
            int closing = text.indexOf('"', at + 1);
            at = closing < 0 ? text.length() : closing + 1;
        }
        return at;
    }

    private void moveNotes(String name) throws SQLException {
        for (Map.Entry<String, ConsumerTable.Note> note : NOTES.entrySet()) {
            update(
                    "UPDATE @consumer SET " + note.getValue().column
                            + " = (SELECT error FROM @dead_letter WHERE consumer = ?) WHERE name = ?",
                    note.getKey() + name,
                    name);
        }
        update("""
                INSERT INTO @failure (consumer, epoch, tx, ordinal, body, error, failed_at, skipped)
                SELECT ?, epoch, tx, ordinal, body, error, parked_at, due FROM @dead_letter WHERE consumer = ?""", name, "failing:" + name);
        List<String> requests = sql.of("SELECT error FROM @dead_letter WHERE consumer = ?", "resnapshot:" + name)
                .query(connection, row -> row.getString(1));
        update("UPDATE @consumer SET unsent = ? WHERE name = ?", String.join(", ", requests), name);
    }

    /** Each keeps the id that was computed for it, unless another had the same. */
    private void numberLetters(String name) throws SQLException {
        update("UPDATE @dead_letter SET id = parked_at * 1000 + (tx + ordinal) % 1000 WHERE consumer = ?", name);
        long last = sql.of("SELECT max(id) FROM @dead_letter WHERE consumer = ?", name)
                .query(connection, row -> row.getLong(1))
                .get(0);
        List<LogPosition> twins = sql.of("""
                SELECT epoch, tx, ordinal FROM (
                    SELECT epoch, tx, ordinal, row_number() OVER (PARTITION BY id ORDER BY tx, ordinal) AS n
                    FROM @dead_letter WHERE consumer = ?) numbered
                WHERE n > 1 ORDER BY tx, ordinal""", name)
                .query(connection, row -> new LogPosition(row.getLong(1), row.getLong(2), row.getLong(3)));
        for (LogPosition twin : twins) {
            update(
                    "UPDATE @dead_letter SET id = ? WHERE consumer = ? AND epoch = ? AND tx = ? AND ordinal = ?",
                    ++last,
                    name,
                    twin.epoch(),
                    twin.transaction(),
                    twin.ordinal());
        }
        update("UPDATE @consumer SET last_letter = ? WHERE name = ?", last, name);
    }

    private void update(String text, @Nullable Object... arguments) throws SQLException {
        sql.of(text, arguments).update(connection);
    }
}
