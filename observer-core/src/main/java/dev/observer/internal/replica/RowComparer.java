package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.replica.connection.Target;
import dev.observer.internal.sql.SqlText;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the target about many rows of one table at a time. It compares there, so values count as its columns keep them. */
final class RowComparer {
    static final int MISSING = -1;
    static final int SAME = 0;

    private final Target target;
    private final TableWriter writer;
    private final List<TargetTable.Field> key;

    /** The columns of the values that are sent: the key's, and then the row's. */
    private final List<TargetTable.Field> sent;

    private final String byKey;

    RowComparer(Target target, TableWriter writer) {
        this.target = target;
        this.writer = writer;
        this.key = writer.mapping().keyFields();
        this.sent =
                Stream.concat(key.stream(), writer.mapping().fields().stream()).toList();
        this.byKey = writer.from()
                + IntStream.range(0, key.size())
                        .mapToObj(i -> " AND " + key.get(i).quoted() + " = " + value(i))
                        .collect(joining());
    }

    /** For each row {@link #MISSING}, {@link #SAME}, or a number for the first {@link #column} that differs. */
    int[] compare(List<NetChange> rows) throws SQLException {
        String difference = IntStream.range(0, sent.size())
                .mapToObj(i -> " WHEN NOT (" + same(i) + ") THEN " + (i + 1))
                .collect(joining("", "CASE", " ELSE 0 END"));
        return ask(
                "SELECT " + difference + byKey,
                sent,
                rows,
                row -> TableWriter.join(row.key().values(), row.values()));
    }

    TargetTable.Field column(int difference) {
        return sent.get(difference - 1);
    }

    /** Whether it is the key that differs, as 'a' does from 'A' in a column that ignores case. */
    boolean isInKey(int difference) {
        return difference > 0 && difference <= key.size();
    }

    /** Whether any row has exactly one of these keys. */
    boolean hasAny(List<NetChange> keys) throws SQLException {
        return any(
                IntStream.range(0, key.size()).mapToObj(i -> " AND " + same(i)).collect(joining()), keys);
    }

    /** Whether a row of the child refers to a row with one of these keys. */
    boolean isAnyReferredTo(List<NetChange> keys, TargetTable.Reference reference, TableWriter child)
            throws SQLException {
        String parent = SqlText.quote(writer.name().table());
        return any(
                IntStream.range(0, reference.columns().size())
                        .mapToObj(i -> parent + "."
                                + SqlText.quote(reference.parentColumns().get(i)) + " = observer_child."
                                + SqlText.quote(reference.columns().get(i)))
                        .collect(joining(
                                " AND ",
                                " AND EXISTS (SELECT 1 FROM "
                                        + child.mapping().table().ownRows() + " observer_child WHERE ",
                                ")")),
                keys);
    }

    private boolean any(String condition, List<NetChange> keys) throws SQLException {
        return IntStream.of(ask(
                        "SELECT 0" + byKey + condition,
                        key,
                        keys,
                        row -> row.key().values()))
                .anyMatch(answer -> answer != MISSING);
    }

    private int[] ask(
            String question,
            List<TargetTable.Field> fields,
            List<NetChange> rows,
            Function<NetChange, List<@Nullable Object>> values)
            throws SQLException {
        String placeholders =
                fields.stream().map(TargetTable.Field::placeholder).collect(joining(", "));
        int[] answers = new int[rows.size()];
        int group = Target.rowsAtOnce(fields.size());
        for (int start = 0; start < answers.length; start += group) {
            int first = start;
            List<@Nullable Object> bound = new ArrayList<>(writer.mapping().scopeValue());
            StringJoiner tuples = new StringJoiner(", ");
            for (int i = 0; i < group && first + i < answers.length; i++) {
                bound.addAll(values.apply(rows.get(first + i)));
                tuples.add("(" + i + ", " + placeholders + ")");
            }
            target.query(
                    "SELECT column1, coalesce((" + question + " LIMIT 1), " + MISSING + ") FROM (VALUES " + tuples
                            + ") observer_row",
                    bound,
                    row -> answers[first + row.getInt(1)] = row.getInt(2));
        }
        return answers;
    }

    private String same(int index) {
        return target.dialect().same(sent.get(index), value(index));
    }

    // Within a function, so that SQLite converts it by the affinity of the column that it is compared with.
    private static String value(int index) {
        return "coalesce(observer_row.column" + (index + 2) + ", NULL)";
    }
}
