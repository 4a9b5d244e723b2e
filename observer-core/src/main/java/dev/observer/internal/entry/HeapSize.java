package dev.observer.internal.entry;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Estimates the bytes that some entries take on the heap. A context that they share counts once. */
public final class HeapSize {
    private final Set<Map<String, String>> contexts = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private long bytes;

    public void add(Entry entry) {
        bytes += 160;
        if (entry instanceof Entry.Change change) {
            bytes += ofRow(change.before()) + ofRow(change.after());
            if (!change.context().isEmpty() && contexts.add(change.context())) {
                bytes += of(change.context());
            }
        }
    }

    public long bytes() {
        return bytes;
    }

    public static long of(Map<String, String> context) {
        if (context.isEmpty()) {
            return 0;
        }
        long size = 0;
        for (Map.Entry<String, String> pair : context.entrySet()) {
            size += 16 + ofValue(pair.getKey()) + ofValue(pair.getValue());
        }
        return size;
    }

    private static long ofRow(@Nullable Object @Nullable [] values) {
        if (values == null) {
            return 4;
        }
        long size = 24;
        for (Object value : values) {
            size += ofValue(value);
        }
        return size;
    }

    public static long ofValue(@Nullable Object value) {
        // First, because a failed test for an interface is slow.
        if (value instanceof Number) {
            return 40;
        }
        if (value instanceof Object[] values) {
            return ofRow(values);
        }
        if (value instanceof String text) {
            return 48 + 2L * text.length();
        }
        if (value instanceof byte[] raw) {
            return 24L + raw.length;
        }
        return value instanceof List<?> list ? ofRow(list.toArray()) : value == null ? 4 : 40;
    }
}
