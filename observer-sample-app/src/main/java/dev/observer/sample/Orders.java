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
        if (!StringUtils.hasText(order.customer())) {
            throw Refusals.badRequest("An order needs a customer.");
        }
        if (order.quantity() < 1) {
            throw Refusals.badRequest("The quantity must be 1 or more.");
        }
        Refusals.checkText("customer", order.customer());
        Refusals.checkText("product", order.product());
        Refusals.checkText("note", order.note());
        int reserved = jdbc.sql(
                        "UPDATE products SET stock = stock - :quantity WHERE code = :product AND stock >= :quantity")
                .paramSource(order)
                .update();
        if (reserved == 0) {
            throw refusal(order);
        }
        Order placed = orders.insert(order).as(Order.class);
        outbox.publish(new OrderPlaced(placed.id()));
        return placed;
    }

    private ResponseStatusException refusal(NewOrder order) {
        return jdbc.sql("SELECT stock FROM products WHERE code = :product")
                .paramSource(order)
                .query(Integer.class)
                .optional()
                .map(stock -> new ResponseStatusException(
                        HttpStatus.CONFLICT, "The shop has only " + stock + " " + order.product() + " left."))
                .orElseGet(
                        () -> Refusals.badRequest("There is no such product. The shop sells tea, coffee and cocoa."));
    }

    Order setNote(long id, String note) {
        Refusals.checkText("note", note);
        orders.update(id, Map.of("note", note));
        return get(id);
    }

    /** False if there is no such order, or it has been paid. */
    boolean pay(long id) {
        return advance(id, Order.NEW, Order.PAID);
    }

    Order ship(long id) {
        advance(id, Order.PAID, Order.SHIPPED);
        Order order = get(id);
        if (!order.status().equals(Order.SHIPPED)) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "Order " + id + " is " + order.status() + ". Only a paid order is shipped.");
        }
        return order;
    }

    /** One statement tests and sets, so that of two requests only one gets through. */
    private boolean advance(long id, String from, String to) {
        return orders.updateWhere(Map.of("status", to), "id = ? AND status = ?", id, from) == 1;
    }

    Order get(long id) {
        return orders.findById(id)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no order " + id + "."))
                .as(Order.class);
    }
}
