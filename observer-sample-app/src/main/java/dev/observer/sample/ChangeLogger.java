package dev.observer.sample;

import static java.util.Objects.requireNonNull;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Logs what the shop commits. */
@Component
class ChangeLogger {

    private static final Log LOG = LogFactory.getLog(ChangeLogger.class);

    @EventListener
    void on(RowChange change) {
        LOG.info(change.operation() + " " + change.table() + ": " + change.before() + " -> " + change.after());
    }

    @EventListener
    void on(SchemaChange change) {
        LOG.info(change.kind() + " " + change.table() + " " + change.columnsAfter());
    }

    @ChangeListener(tables = "orders", operations = Operation.INSERT, coalesce = true)
    void onPlaced(RowChange order) {
        LOG.info("Transaction " + order.transactionId() + " placed " + order.after());
    }

    /** A typed listener: it gets the rows as the shop's own record. */
    @ChangeListener(tables = "orders", operations = Operation.UPDATE, columns = "status")
    void onStatus(Change<Order> change) {
        Order order = requireNonNull(change.after());
        LOG.info("Order " + order.id() + " is now " + order.status());
    }
}
