package dev.observer.internal.binding;

import java.util.HashMap;
import java.util.Map;

/**
 * What a class or an embedded property says of the properties within it, by their dotted paths.
 *
 * @param converters the {@code AttributeConverter}s, or {@code void} where conversion is disabled
 */
record Overrides(Map<String, String> columns, Map<String, Class<?>> converters) {

    static final Overrides NONE = new Overrides(Map.of(), Map.of());

    /** Both together, where these win. */
    Overrides over(Overrides inner) {
        return new Overrides(merge(inner.columns, columns), merge(inner.converters, converters));
    }

    Overrides within(String property) {
        return new Overrides(below(columns, property + "."), below(converters, property + "."));
    }

    private static <V> Map<String, V> merge(Map<String, V> weaker, Map<String, V> stronger) {
        Map<String, V> both = new HashMap<>(weaker);
        both.putAll(stronger);
        return both;
    }

    private static <V> Map<String, V> below(Map<String, V> paths, String prefix) {
        Map<String, V> rest = new HashMap<>();
        paths.forEach((path, value) -> {
            if (path.startsWith(prefix)) {
                rest.put(path.substring(prefix.length()), value);
            }
        });
        return rest;
    }
}
