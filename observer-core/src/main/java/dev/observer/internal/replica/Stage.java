package dev.observer.internal.replica;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.replica.connection.Target;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A temporary table with some columns of one of the target's. It must be dropped before its transaction commits. */
final class Stage {
    private final Target target;
    private final TableWriter writer;
    private final List<TargetTable.Field> fields;
    private final String name;

    Stage(Target target, TableWriter writer, List<TargetTable.Field> fields) throws SQLException {
        this.target = target;
        this.writer = writer;
        this.fields = fields;
        this.name = target.newTemporaryName();
        target.execute(List.of("CREATE TEMP TABLE " + this.name + " AS SELECT " + TableWriter.columns(fields) + " FROM "
                + Target.quote(writer.name()) + " WHERE false"));
    }

    String name() {
        return name;
    }

    /** Throws the first refusal. */
    void add(List<List<@Nullable Object>> rows) throws SQLException {
        if (!takes(rows)) {
            for (List<@Nullable Object> row : rows) {
                if (!takes(List.of(row))) {
                    throw Refusal.explain(target, writer, target.lastRefusal(), fields, row);
                }
            }
        }
    }

    boolean takes(List<List<@Nullable Object>> rows) throws SQLException {
        return target.attempt(() -> target.insert("INSERT INTO " + name, rows));
    }

    void drop() throws SQLException {
        target.forgetStatements();
        target.execute(List.of("DROP TABLE " + name));
    }
}
