package dev.observer.internal.replica;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.replica.connection.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes a table without a key equal to a snapshot's rows, which it holds in a stage, copy for copy. */
final class KeylessResync {
    private final Target target;
    private final TableWriter writer;
    private final Stage stage;
    private final List<TargetTable.Field> fields;

    KeylessResync(Target target, TableWriter writer, Stage stage) {
        this.target = target;
        this.writer = writer;
        this.stage = stage;
        this.fields = writer.mapping().fields();
    }

    /** Returns how many rows it deleted. */
    long removeSurplus() throws SQLException {
        List<String> id = writer.mapping().table().rowId();
        List<String> aliases =
                IntStream.range(0, id.size()).mapToObj(i -> "observer_id" + i).toList();
        String selected = IntStream.range(0, id.size())
                .mapToObj(i -> id.get(i) + " AS " + aliases.get(i))
                .collect(joining(", "));
        return write(() -> target.write(
                "DELETE FROM " + writer.mapping().table().ownRows() + " WHERE (" + String.join(", ", id)
                        + ") IN (SELECT " + String.join(", ", aliases)
                        + excess(selected, fields, writer.from(), staged()) + ")",
                writer.mapping().scopeValue()));
    }

    /** Returns how many rows it inserted. */
    long addMissing() throws SQLException {
        return write(() -> writer.insertAll(excess(TableWriter.columns(fields), fields, staged(), writer.from())));
    }

    private long write(SqlCall<Long> statement) throws SQLException {
        long[] found = {0};
        if (!target.attempt(() -> found[0] = statement.call())) {
            throw Refusal.explain(target, writer, target.lastRefusal(), List.of(), List.of());
        }
        return found[0];
    }

    /** Given as many rows on both sides, a column in which they differ. */
    Optional<TargetTable.Field> difference() throws SQLException {
        if (!differs(fields)) {
            return Optional.empty();
        }
        int width = 1;
        while (width < fields.size() && !differs(fields.subList(0, width))) {
            width++;
        }
        return Optional.of(fields.get(width - 1));
    }

    private boolean differs(List<TargetTable.Field> columns) throws SQLException {
        return target.exists(
                "SELECT 1" + excess("1 AS one", columns, staged(), writer.from()),
                writer.mapping().scopeValue());
    }

    /** Clauses for the rows of one side that go beyond the number of their copies on the other. */
    private String excess(String selected, List<TargetTable.Field> columns, String side, String otherSide) {
        String image = target.dialect().image(columns);
        return " FROM (SELECT " + selected + ", " + image + " AS observer_image, row_number() OVER (PARTITION BY "
                + image
                + ") AS observer_copy" + side + ") a LEFT JOIN (SELECT " + image
                + " AS observer_image, count(*) AS observer_copies" + otherSide
                + " GROUP BY 1) b USING (observer_image) WHERE observer_copy > coalesce(observer_copies, 0)";
    }

    private String staged() {
        return " FROM " + stage.name();
    }
}
