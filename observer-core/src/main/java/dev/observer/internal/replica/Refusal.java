package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.replica.connection.Target;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The target's refusal to write or delete a row. */
record Refusal(SQLException failure, NetChange row) {
    CannotApplyException explain(Target target, TableWriter writer) throws SQLException {
        Mapping mapping = writer.mapping();
        return (row.isGone()
                        ? explain(target, writer, failure, List.of(), List.of())
                        : explain(target, writer, failure, mapping.fields(), row.values()))
                .at(row.position());
    }

    /** Names the table, and the column too if one refuses its value by itself. The server's own words quote the value. */
    static CannotApplyException explain(
            Target target,
            TableWriter writer,
            SQLException failure,
            List<TargetTable.Field> fields,
            List<@Nullable Object> values)
            throws SQLException {
        String table = "table " + writer.name() + " of the target";
        for (int i = 0; i < fields.size(); i++) {
            Stage trial = new Stage(target, writer, List.of(fields.get(i)));
            boolean fits = trial.takes(List.of(values.subList(i, i + 1)));
            trial.drop();
            if (!fits) {
                return CannotApplyException.ofValue(
                        "in column \"" + fields.get(i).name() + "\" of " + table + " "
                                + DataSources.describe(target.lastRefusal())
                                + ". Correct the value, or the column's type.",
                        writer.source());
            }
        }
        return new CannotApplyException(
                table + " refused a row: " + DataSources.describe(failure) + ". Correct the row, or the table.",
                writer.source());
    }
}
