package dev.observer.internal.mysql.binlog;

import java.text.Normalizer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The open transaction's latest savepoints. The log does not say when one is released, so there may be millions. */
final class Savepoints {

    private static final int MOST = 10_000;

    private final Map<String, HeldEvents.Mark> marks = new LinkedHashMap<>();
    private HeldEvents.@Nullable Mark forgotten;
    private boolean forgottenDiffer;

    void set(String name, HeldEvents.Mark mark) {
        String key = key(name);
        marks.remove(key);
        marks.put(key, mark);
        if (marks.size() > MOST) {
            Iterator<HeldEvents.Mark> all = marks.values().iterator();
            HeldEvents.Mark oldest = all.next();
            all.remove();
            forgottenDiffer |= forgotten != null && !forgotten.equals(oldest);
            forgotten = oldest;
        }
    }

    /** Null if it is not known. The names of forgotten ones do not matter while nothing was held between them. */
    HeldEvents.@Nullable Mark get(String name) {
        return marks.getOrDefault(key(name), forgottenDiffer ? null : forgotten);
    }

    void clear() {
        marks.clear();
        forgotten = null;
        forgottenDiffer = false;
    }

    /** The server compares these names as it does words: case and accents do not count. */
    private static String key(String quoted) {
        return Normalizer.normalize(quoted, Normalizer.Form.NFD)
                .replaceAll("[`\"\\p{M}]", "")
                .toLowerCase(Locale.ROOT);
    }
}
