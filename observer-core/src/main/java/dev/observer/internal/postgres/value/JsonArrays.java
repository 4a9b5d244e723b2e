package dev.observer.internal.postgres.value;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Takes a JSON array apart. Malformed text gives an {@link IllegalArgumentException}. */
final class JsonArrays {
    private static final int MOST_DIMENSIONS = 6;
    private static final Pattern TOKEN =
            Pattern.compile("\\G\\s*+(\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{},:]|[\\w.+-]++)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");

    private final String text;
    private final Matcher token;

    private JsonArrays(String text) {
        this.text = text;
        this.token = TOKEN.matcher(text);
    }

    /** Nested lists of texts: a string's content, and the JSON of anything else. */
    static List<@Nullable Object> parse(String text) {
        JsonArrays parser = new JsonArrays(text);
        Assert.isTrue(parser.next().equals("["), "not an array");
        List<@Nullable Object> elements = parser.elements(1);
        Assert.isTrue(text.substring(parser.token.end()).isBlank(), "the text goes on after its end");
        return elements;
    }

    private List<@Nullable Object> elements(int depth) {
        Assert.isTrue(depth <= MOST_DIMENSIONS, "too many dimensions");
        List<@Nullable Object> elements = new ArrayList<>();
        for (String found = next(); !found.equals("]"); found = next()) {
            if (!elements.isEmpty()) {
                Assert.isTrue(found.equals(","), "a comma is missing");
                found = next();
            }
            elements.add(element(found, depth));
        }
        return elements;
    }

    private @Nullable Object element(String first, int depth) {
        return switch (first.charAt(0)) {
            case '[' -> elements(depth + 1);
            case '{' -> object();
            case '"' ->
                ESCAPE.matcher(first.substring(1, first.length() - 1))
                        .replaceAll(escape -> Matcher.quoteReplacement(unescape(escape.group(1))));
            case ']', '}', ',', ':' -> throw new IllegalArgumentException("a value is missing");
            default -> first.equals("null") ? null : first;
        };
    }

    private String object() {
        int start = token.start(1);
        for (int open = 1; open > 0; ) {
            String found = next();
            open += found.equals("{") ? 1 : found.equals("}") ? -1 : 0;
        }
        return text.substring(start, token.end());
    }

    private static String unescape(String escape) {
        return escape.length() > 1
                ? Character.toString(HexFormat.fromHexDigits(escape, 1, 5))
                : ("\\" + escape.replace("/", "57")).translateEscapes();
    }

    private String next() {
        Assert.isTrue(token.find(), "not JSON");
        return token.group(1);
    }
}
