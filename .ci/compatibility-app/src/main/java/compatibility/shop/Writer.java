package compatibility.shop;

import dev.observer.ChangeContext;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Writes in transactions that name this instance in their context. */
@Component
class Writer {
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final String instance;

    Writer(JdbcTemplate jdbc, TransactionTemplate transactions, @Value("${shop.name}") String instance) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.instance = instance;
    }

    void execute(String sql) {
        try (ChangeContext ignored = ChangeContext.with("by", instance)) {
            transactions.executeWithoutResult(status -> jdbc.execute(sql));
        }
    }
}
