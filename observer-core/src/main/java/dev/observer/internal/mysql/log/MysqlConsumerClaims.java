package dev.observer.internal.mysql.log;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.server.ConsumerClaims;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.ClaimTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** A claim that stays the same keeps its row, since the relay follows the table's changes. */
public final class MysqlConsumerClaims implements ConsumerClaims {

    private final ClaimTable table;
    private final Supplier<Selection> selection;

    public MysqlConsumerClaims(OwnTables tables, Supplier<Selection> selection) {
        this.table = new ClaimTable(tables);
        this.selection = selection;
    }

    @Override
    public void keep(Connection transaction, ConsumerSpec consumer) throws SQLException {
        table.keep(transaction, consumer.name(), Claim.of(consumer, selection.get()));
    }

    @Override
    public void drop(Connection transaction, String consumer) throws SQLException {
        table.keep(transaction, consumer, List.of());
    }
}
