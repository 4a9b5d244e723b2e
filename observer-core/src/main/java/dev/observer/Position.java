package dev.observer;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A place in the stream of one database's events. It is opaque: keep its text, and {@link #parse} that again. */
public final class Position implements Serializable {

    private static final long serialVersionUID = 1L;

    private final String text;

    private Position(String text) {
        this.text = text;
    }

    /**
     * Reads the text of {@link #toString()}.
     *
     * @throws IllegalArgumentException if it is not such a text
     */
    @JsonCreator
    public static Position parse(String text) {
        int first = text.indexOf('-');
        int second = text.indexOf('-', first + 1);
        if (!isNumber(text, 0, first, 16)
                || !isNumber(text, first + 1, second, 10)
                || !isNumber(text, second + 1, text.length(), 10)) {
            throw new IllegalArgumentException(
                    "This text is not a position. Pass what Position.toString() returned, unchanged.");
        }
        return new Position(text);
    }

    private static boolean isNumber(String text, int from, int to, int radix) {
        for (int i = from; i < to; i++) {
            char c = text.charAt(i);
            if (!(c >= '0' && c <= '9') && !(radix == 16 && c >= 'a' && c <= 'f')) {
                return false;
            }
        }
        return to > from && to - from <= (radix == 16 ? 16 : 18);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Position position && text.equals(position.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
