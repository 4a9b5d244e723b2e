package dev.observer.internal.dialect;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes events' values, and lists and maps of them, as JSON. Bytes become Base64, and what JSON lacks becomes text. */
public final class JsonText {
    private JsonText() {}

    public static String of(@Nullable Object value) {
        if (value == null
                || value instanceof Boolean
                || (value instanceof Number number
                        && (number instanceof BigDecimal || Double.isFinite(number.doubleValue())))) {
            return String.valueOf(value);
        }
        if (value instanceof List<?> list) {
            return list.stream().map(JsonText::of).collect(joining(",", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> of(entry.getKey().toString()) + ":" + of(entry.getValue()))
                    .collect(joining(",", "{", "}"));
        }
        return value instanceof Raw raw
                ? raw.json()
                : quote(value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString());
    }

    /** Text that is JSON already. */
    public record Raw(String json) {}

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"' || c == '\\') {
                json.append('\\').append(c);
            } else if (c < ' ') {
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
