package dev.observer.sample;

import java.time.Instant;

record Order(long id, String customer, String product, int quantity, Status status, Instant updatedAt) {

    enum Status {
        NEW,
        PAID,
        SHIPPED
    }
}
