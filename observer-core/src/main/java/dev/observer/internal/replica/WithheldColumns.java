package dev.observer.internal.replica;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.durable.SinkContext;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The columns that a replica keeps from its target. The source follows them through DDL, as it does its own excluded ones. */
final class WithheldColumns {

    private final ReplicaSpec spec;

    /** Those that the entries do not name, as of the last look. */
    private volatile Set<ColumnPattern> successors = Set.of();

    WithheldColumns(ReplicaSpec spec) {
        this.spec = spec;
    }

    List<ColumnPattern> patterns() {
        return Stream.concat(spec.excludedColumns().stream(), successors.stream())
                .toList();
    }

    /**
     * Returns those of the replica's tables, and starts the run again if its selection has others. It must come after the
     * reading of the layouts or rows that it is to vouch for.
     */
    Map<TableName, Set<ExcludedColumn>> follow(SinkContext session) throws SQLException {
        if (spec.excludedColumns().isEmpty()) {
            return Map.of();
        }
        Naming naming = session.storage().log().naming();
        Map<TableName, Set<ExcludedColumn>> found =
                new HashMap<>(session.storage().snapshots().columnsOf(spec.excludedColumns()));
        found.keySet().removeIf(table -> !session.selection().observes(table, naming));
        Set<ColumnPattern> now = new HashSet<>();
        found.forEach((table, columns) -> columns.stream()
                .map(ExcludedColumn::column)
                .filter(column ->
                        spec.excludedColumns().stream().noneMatch(entry -> entry.matches(table, column, naming)))
                .forEach(column -> now.add(ColumnPattern.exactly(spec.property("exclude-columns"), table, column))));
        if (!now.equals(successors)) {
            successors = now;
            throw RestartOrPause.restart();
        }
        return found;
    }
}
