package dev.observer.internal.sqlite.trigger;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.Layout;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Numbers the layouts, so that a trigger can name its own in the TEMP log. */
public final class LayoutIds {

    private final Map<Layout, Integer> ids = new HashMap<>();
    private final Map<Integer, Layout> layouts = new ConcurrentHashMap<>();

    synchronized int idOf(Layout layout) {
        return ids.computeIfAbsent(layout, added -> {
            layouts.put(layouts.size() + 1, added);
            return layouts.size();
        });
    }

    Layout layout(int id) {
        return requireNonNull(layouts.get(id), "The log names an unknown layout");
    }
}
