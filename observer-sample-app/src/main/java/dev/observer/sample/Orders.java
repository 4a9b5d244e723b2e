package dev.observer.sample;

import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ResponseStatusException;

/** The shop's writes. Nothing here knows that it is observed. */
@Service
@Transactional
class Orders {

    private final JdbcClient jdbc;

    Orders(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    List<Order> all() {
        return jdbc.sql("SELECT * FROM orders ORDER BY id").query(Order.class).list();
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
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT,
                    "There is no such product, or too little of it. The shop sells tea, coffee and cocoa.");
        }
        return jdbc.sql(
                        "INSERT INTO orders (customer, product, quantity) VALUES (:customer, :product, :quantity) RETURNING *")
                .paramSource(order)
                .query(Order.class)
                .single();
    }

    Order setStatus(long id, Order.Status status) {
        return jdbc.sql("UPDATE orders SET status = ? WHERE id = ? RETURNING *")
                .params(status.name(), id)
                .query(Order.class)
                .optional()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no order " + id + "."));
    }
}
