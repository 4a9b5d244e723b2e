package dev.observer.examples;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.Operation;
import dev.observer.RowChange;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

@Component
class CustomerTotals {
    private static final String SUM = "INSERT INTO customer_totals SELECT customer, sum(amount) FROM orders";

    private final JdbcTemplate jdbc;

    CustomerTotals(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @ChangeListener(tables = "orders", durable = "totals", transactional = true)
    void on(RowChange change) {
        if (change.operation() == Operation.TRUNCATE) {
            sumAll();
        }
        if (change.before() != null) {
            sum(change.before().get("customer", String.class));
        }
        if (change.after() != null) {
            sum(change.after().get("customer", String.class));
        }
    }

    @ChangeListener(durable = "totals")
    void on(ChangesMissed gap) {
        sumAll();
    }

    private void sum(String customer) {
        jdbc.update("DELETE FROM customer_totals WHERE customer = ?", customer);
        jdbc.update(SUM + " WHERE customer = ? GROUP BY customer", customer);
    }

    private void sumAll() {
        jdbc.update("DELETE FROM customer_totals");
        jdbc.update(SUM + " GROUP BY customer");
    }
}
