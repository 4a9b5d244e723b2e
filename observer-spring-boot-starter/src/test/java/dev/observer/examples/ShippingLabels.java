package dev.observer.examples;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.stereotype.Component;

@Component
class ShippingLabels {
    private static final Log LOG = LogFactory.getLog(ShippingLabels.class);

    record Address(List<String> lines, String city) {}

    record Order(long id, String status, Address address) {}

    @ChangeListener(tables = "orders", operations = Operation.UPDATE, columns = "status")
    void print(Change<Order> change) {
        Order order = change.after();
        if (order.status().equals("PAID") && order.address() != null) {
            Address to = order.address();
            LOG.info("Ship order " + order.id() + " to " + String.join(", ", to.lines()) + ", " + to.city());
        }
    }
}
