package dev.observer.internal.dialect;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key of some table.
 *
 * @param referenced empty where it refers to the target's primary key without naming its columns
 */
public record ForeignKey(List<String> columns, TableName target, List<String> referenced) {

    /** One row of a catalog query. Those of a key come in its order. */
    private record Part(
            String key,
            String column,
            TableName target,
            @Nullable String referenced) {}

    /** The query gives the key's name, its column, and the schema, table and column that this refers to. */
    public static List<ForeignKey> read(Connection connection, Fragment query) throws SQLException {
        List<Part> parts = query.query(
                connection,
                row -> new Part(
                        row.getString(1),
                        row.getString(2),
                        new TableName(row.getString(3), row.getString(4)),
                        row.getString(5)));
        return parts.stream()
                .collect(Collectors.groupingBy(Part::key, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(key -> new ForeignKey(
                        key.stream().map(Part::column).toList(),
                        key.get(0).target(),
                        key.stream()
                                .map(Part::referenced)
                                .filter(Objects::nonNull)
                                .toList()))
                .toList();
    }
}
