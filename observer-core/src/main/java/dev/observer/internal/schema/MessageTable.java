package dev.observer.internal.schema;

/** Observer's tables of messages. */
public enum MessageTable {
    OUTBOX("$outbox"),
    LATEST("$latest"),
    INBOX("$inbox");

    private final String suffix;

    MessageTable(String suffix) {
        this.suffix = suffix;
    }

    /** Which of Observer's tables this is, given that it is one. */
    public boolean isNamed(String table) {
        return table.endsWith(suffix);
    }

    public String name(String prefix) {
        return prefix + suffix;
    }
}
