package dev.observer.internal.dialect;

import dev.observer.internal.schema.TableName;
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
    public record Part(
            String key,
            String column,
            TableName target,
            @Nullable String referenced) {}

    public static List<ForeignKey> of(List<Part> parts) {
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
