package dev.observer.internal.mysql.log;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.server.ConsumerClaims;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A claim that stays the same keeps its row, since the relay follows the table's changes. */
public final class MysqlConsumerClaims implements ConsumerClaims {

    private final OwnTables tables;
    private final Supplier<Selection> selection;

    public MysqlConsumerClaims(OwnTables tables, Supplier<Selection> selection) {
        this.tables = tables;
        this.selection = selection;
    }

    @Override
    public void keep(Connection transaction, ConsumerSpec consumer) throws SQLException {
        Selection own = consumer.within(selection.get());
        // A replica copies whole rows, also of a table whose events have only the key.
        Map<String, byte[]> claims = new TreeMap<>();
        Claims.encode(
                        consumer.kind() == ConsumerSpec.Kind.REPLICA
                                ? new Selection(own.wanted(), own.excluded(), List.of(), own.hidden())
                                : own)
                .forEach((name, body) -> claims.put(consumer.name() + ":" + name, body));
        for (Map.Entry<String, byte[]> claim : claims.entrySet()) {
            tables.sql(
                            "INSERT IGNORE INTO @.claim VALUES (?, ?, ?, NULL)",
                            claim.getKey(),
                            claim.getValue(),
                            consumer.name())
                    .update(transaction);
        }
        dropExcept(transaction, consumer.name(), claims.keySet());
    }

    @Override
    public void drop(Connection transaction, String consumer) throws SQLException {
        dropExcept(transaction, consumer, Set.of());
    }

    private void dropExcept(Connection transaction, String consumer, Set<String> kept) throws SQLException {
        for (String name : tables.sql("SELECT name FROM @.claim WHERE consumer = ?", consumer)
                .query(transaction, row -> new String(row.getBytes(1), StandardCharsets.UTF_8))) {
            if (!kept.contains(name)) {
                tables.sql("DELETE FROM @.claim WHERE name = ?", name).update(transaction);
            }
        }
    }
}
