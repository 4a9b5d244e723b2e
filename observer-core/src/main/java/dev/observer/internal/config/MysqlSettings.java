package dev.observer.internal.config;

import org.jspecify.annotations.Nullable;

/** Where the binary log is read, and as whom. What is missing is the pool's. */
public record MysqlSettings(
        @Nullable String url,
        @Nullable String username,
        @Nullable String password) {

    public static final MysqlSettings DEFAULT = new MysqlSettings(null, null, null);

    @Override
    public String toString() {
        return String.valueOf(username);
    }
}
