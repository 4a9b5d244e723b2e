package dev.observer.internal.mysql.catalog;

import dev.observer.internal.dialect.Pairs;
import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that drops or truncates partitions and does nothing else. Names are spelt as it has them. */
public record PartitionRemoval(TableName table, List<String> partitions) {

    /** Null for any other statement. */
    public static @Nullable PartitionRemoval of(Tokens statement, String defaultSchema) {
        if (!statement.accept("alter table")) {
            return null;
        }
        TableName table = statement.table(defaultSchema);
        if (!statement.accept("drop partition", "truncate partition") || statement.startsWith("all")) {
            return null;
        }
        statement.accept("if exists");
        List<String> partitions = new ArrayList<>();
        do {
            partitions.add(statement.name());
        } while (statement.accept(","));
        return statement.hasMore() ? null : new PartitionRemoval(table, partitions);
    }

    /**
     * What a session puts in the binary log, once before it looks for rows in the partitions and again if it has found none.
     *
     * @param id the same in both
     * @param partitions their names, joined
     */
    public record Probe(String id, TableName table, String partitions, boolean foundEmpty) {

        /** No connection has it, so its row of the table {@code context} is free for these. */
        public static final long CONNECTION_ID = 0;

        public static Probe decode(String text) {
            Map<String, String> pairs = Pairs.decode(text);
            return new Probe(
                    pairs.getOrDefault("id", ""),
                    new TableName(pairs.getOrDefault("schema", ""), pairs.getOrDefault("table", "")),
                    pairs.getOrDefault("partitions", ""),
                    Boolean.parseBoolean(pairs.get("empty")));
        }

        public String encode() {
            return Pairs.encode(Map.of(
                    "id",
                    id,
                    "schema",
                    table.schema(),
                    "table",
                    table.table(),
                    "partitions",
                    partitions,
                    "empty",
                    String.valueOf(foundEmpty)));
        }
    }

    public Probe probe(String id, boolean foundEmpty) {
        return new Probe(id, table, String.join("\0", partitions), foundEmpty);
    }
}
