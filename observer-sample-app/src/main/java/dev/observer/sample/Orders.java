package dev.observer.sample;

import dev.observer.Row;
import dev.observer.messaging.Outbox;
import dev.observer.repository.StampingRepositories;
import dev.observer.repository.StampingRepository;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ResponseStatusException;

/** The shop's writes. */
@Service
@Transactional
class Orders {

    private final JdbcClient jdbc;
    private final StampingRepository orders;
    private final Outbox outbox;

    Orders(JdbcClient jdbc, StampingRepositories repositories, Outbox outbox) {
        this.outbox = outbox;
        this.jdbc = jdbc;
        this.orders = repositories.table("orders");
    }

    List<Order> all() {
        return jdbc.sql("SELECT * FROM orders ORDER BY id").query().listOfRows().stream()
                .map(row -> Row.of(row).as(Order.class))
                .toList();
    }

    boolean isEmpty() {
        return jdbc.sql("SELECT id FROM orders LIMIT 1").query().listOfRows().isEmpty();
    }

    Order place(NewOrder order) {
        if (!StringUtils.hasText(order.customer()) || order.quantity() < 1) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "An order needs a customer and a quantity of 1 or more.");
        }
        int reserved = jdbc.sql(
                        "UPDATE products SET stock = stock - :quantity WHERE code = :product AND stock >= :quantity")
                .paramSource(order)
                .update();
        if (reserved == 0) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, refusal(order));
        }
        Order placed = orders.insert(order).as(Order.class);
        outbox.publish(new OrderPlaced(placed.id()));
        return placed;
    }

    private String refusal(NewOrder order) {
        return jdbc.sql("SELECT stock FROM products WHERE code = :product")
                .paramSource(order)
                .query(Integer.class)
                .optional()
                .map(stock -> "The shop has only " + stock + " " + order.product() + " left.")
                .orElse("There is no such product. The shop sells tea, coffee and cocoa.");
    }

    Order setNote(long id, String note) {
        return update(id, Map.of("note", note));
    }

    Order setStatus(long id, Order.Status status) {
        return update(id, Map.of("status", status));
    }

    private Order update(long id, Map<String, Object> values) {
        orders.update(id, values);
        return orders.findById(id)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no order " + id + "."))
                .as(Order.class);
    }
}
