package dev.observer.internal.postgres.value;

import dev.observer.internal.schema.BoundedArray;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Takes apart PostgreSQL's text of rows and arrays. Malformed text gives an {@link IllegalArgumentException}. */
public final class RowTextParser {

    private final String text;
    private int at;

    private RowTextParser(String text) {
        this.text = text;
    }

    /** The fields of {@code (1,"a b",)}. A row of no columns reads as one null, since their texts are the same. */
    static List<@Nullable String> row(String text) {
        RowTextParser reader = new RowTextParser(text);
        List<@Nullable String> fields = new ArrayList<>();
        reader.expect('(');
        do {
            fields.add(reader.peek() == '"' ? reader.quoted(true) : emptyAsNull(reader.bare(',', ')')));
        } while (reader.skip(','));
        reader.expect(')');
        reader.expectEnd();
        return fields;
    }

    /** The elements of an array, nested by dimension. */
    static List<@Nullable Object> array(String text, char delimiter, Function<String, Object> element) {
        RowTextParser reader = new RowTextParser(text);
        reader.at = text.startsWith("[") ? text.indexOf('=') + 1 : 0;
        List<@Nullable Object> elements = reader.dimension(delimiter, element, 1);
        reader.expectEnd();
        return text.startsWith("[") ? new BoundedArray(elements, text) : elements;
    }

    /** The elements of a flat array without nulls. */
    public static List<String> strings(String text) {
        return array(text, ',', element -> element).stream()
                .map(element -> {
                    Assert.isInstanceOf(String.class, element, "not a flat array");
                    return (String) element;
                })
                .toList();
    }

    private List<@Nullable Object> dimension(char delimiter, Function<String, Object> element, int depth) {
        Assert.isTrue(depth <= 6, "too many dimensions");
        List<@Nullable Object> elements = new ArrayList<>();
        expect('{');
        if (skip('}')) {
            return elements;
        }
        do {
            if (peek() == '{') {
                elements.add(dimension(delimiter, element, depth + 1));
            } else if (peek() == '"') {
                elements.add(element.apply(quoted(false)));
            } else {
                String bare = bare(delimiter, '}');
                elements.add(bare.equals("NULL") ? null : element.apply(bare));
            }
        } while (skip(delimiter));
        expect('}');
        return elements;
    }

    private String bare(char delimiter, char closing) {
        int start = at;
        while (peek() != delimiter && peek() != closing) {
            at++;
        }
        return text.substring(start, at);
    }

    private String quoted(boolean doubledQuotes) {
        StringBuilder value = new StringBuilder();
        int start = ++at;
        while (true) {
            char c = peek();
            if (c == '\\' || c == '"') {
                value.append(text, start, at++);
                if (c == '"' && !(doubledQuotes && peek() == '"')) {
                    return value.toString();
                }
                start = at;
            }
            at++;
        }
    }

    private char peek() {
        Assert.isTrue(at < text.length(), "the text ends early");
        return text.charAt(at);
    }

    private boolean skip(char c) {
        boolean found = peek() == c;
        at += found ? 1 : 0;
        return found;
    }

    private void expect(char c) {
        Assert.isTrue(skip(c), "an unexpected character");
    }

    private void expectEnd() {
        Assert.isTrue(at == text.length(), "the text goes on after its end");
    }

    private static @Nullable String emptyAsNull(String field) {
        return field.isEmpty() ? null : field;
    }
}
