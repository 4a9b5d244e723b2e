package dev.observer.internal.schema;

import org.jspecify.annotations.Nullable;

/** Observer's tables of messages. They are captured like any other, but only for who names them exactly. */
public enum MessageTable {
    OUTBOX("$outbox"),
    LATEST("$latest"),
    INBOX("$inbox");

    private static final MessageTable[] ALL = values();

    private final String suffix;

    MessageTable(String suffix) {
        this.suffix = suffix;
    }

    /** Null for a table of the application's. */
    public static @Nullable MessageTable of(String table) {
        for (MessageTable candidate : ALL) {
            if (table.endsWith(candidate.suffix)) {
                return candidate;
            }
        }
        return null;
    }

    public String name(String prefix) {
        return prefix + suffix;
    }
}
