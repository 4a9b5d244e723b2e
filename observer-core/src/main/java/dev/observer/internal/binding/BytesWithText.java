package dev.observer.internal.binding;

import java.io.Serializable;
import java.util.HexFormat;

/**
 * A value that a row gives as bytes, but whose text is not those bytes decoded, such as one of MariaDB's UUID.
 *
 * @param hex the bytes
 */
public record BytesWithText(String hex, String text) implements Serializable {

    public static BytesWithText of(byte[] bytes, String text) {
        return new BytesWithText(HexFormat.of().formatHex(bytes), text);
    }

    /** From {@link #toString}. */
    public static BytesWithText parse(String stored) {
        int space = stored.indexOf(' ');
        return of(HexFormat.of().parseHex(stored, 0, space), stored.substring(space + 1));
    }

    public byte[] bytes() {
        return HexFormat.of().parseHex(hex);
    }

    /** Its stored form. */
    @Override
    public String toString() {
        return hex + " " + text;
    }
}
