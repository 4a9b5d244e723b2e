package dev.observer.sample;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

record Order(
        long id,
        String customer,
        String product,
        int quantity,
        String status,
        @Nullable String note,
        Instant updatedAt) {

    static final String NEW = "NEW";
    static final String PAID = "PAID";
    static final String SHIPPED = "SHIPPED";
}
