package dev.observer.sample;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

record Order(
        long id,
        String customer,
        String product,
        int quantity,
        Status status,
        @Nullable String note,
        Instant updatedAt) {

    enum Status {
        NEW,
        PAID,
        SHIPPED
    }
}
