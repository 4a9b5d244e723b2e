package dev.observer.internal.sqlite.driver;

import java.util.List;

/** Keeps rows that could fill the heap from being read. SQLite measures them, since the driver cannot without reading. */
public final class RowSize {

    /** In bytes. A row is copied several times on its way to a listener, and SQLite's own limit for a value is 1 GB. */
    public static final long LIMIT = Math.min(Runtime.getRuntime().maxMemory() / 16, 256L << 20);

    private RowSize() {}

    /** The limit and its remedy, to follow "is larger than". */
    public static String describeLimit() {
        return (LIMIT >> 20) + " MB, the limit for a row (a sixteenth of the heap, and at most 256 MB)."
                + " Exclude the large column, or raise the heap";
    }

    /** An expression for the bytes of text and blobs in these columns, which are given as SQL. */
    public static String of(List<String> columns) {
        if (columns.size() > 1) {
            // Halved, because a chain over a wide table would be deeper than SQLite allows.
            int half = columns.size() / 2;
            return "(" + of(columns.subList(0, half)) + "+" + of(columns.subList(half, columns.size())) + ")";
        }
        // Only text and blobs sort from the empty text on.
        return columns.isEmpty()
                ? "0"
                : "CASE WHEN %1$s >= '' COLLATE BINARY THEN length(CAST(%1$s AS BLOB)) ELSE 0 END"
                        .formatted(columns.get(0));
    }
}
