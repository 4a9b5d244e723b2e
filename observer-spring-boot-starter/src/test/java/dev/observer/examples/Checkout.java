package dev.observer.examples;

import dev.observer.messaging.MessageType;
import dev.observer.messaging.Outbox;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Checkout {
    @MessageType("order-placed")
    record OrderPlaced(long id) {}

    private final JdbcTemplate jdbc;
    private final Outbox outbox;

    Checkout(JdbcTemplate jdbc, Outbox outbox) {
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    @Transactional
    public void place(long id, String customer, int amount) {
        outbox.publish(new OrderPlaced(id));
        jdbc.update("INSERT INTO orders (id, customer, amount) VALUES (?, ?, ?)", id, customer, amount);
    }
}
