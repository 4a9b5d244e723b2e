package dev.observer.sample;

import org.jspecify.annotations.Nullable;

record NewOrder(
        @Nullable String customer,
        @Nullable String product,
        int quantity,
        @Nullable String note) {}
