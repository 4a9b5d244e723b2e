package dev.observer.internal.config;

import org.jspecify.annotations.Nullable;

/** The login with which the binary log is read. Without a user name it is the application's. */
public record MysqlSettings(
        @Nullable String username, @Nullable String password) {

    public static final MysqlSettings DEFAULT = new MysqlSettings(null, null);

    @Override
    public String toString() {
        return String.valueOf(username);
    }
}
