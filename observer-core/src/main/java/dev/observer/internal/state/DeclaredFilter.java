package dev.observer.internal.state;

import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.selection.TablePattern;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** A {@link TableFilter} as the texts of its patterns, which is all that instances can compare. */
public record DeclaredFilter(List<String> included, List<String> excluded) {

    static DeclaredFilter of(TableFilter filter) {
        return new DeclaredFilter(texts(filter.included()), texts(filter.excluded()));
    }

    private static List<String> texts(List<TablePattern> patterns) {
        return patterns.stream().map(TablePattern::toString).toList();
    }

    /** Such as {@code a,b*!b1 c!}: spaces between filters, and each pattern URL-encoded. */
    static String encode(List<DeclaredFilter> filters) {
        return filters.stream()
                .map(filter -> join(filter.included) + "!" + join(filter.excluded))
                .collect(Collectors.joining(" "));
    }

    private static String join(List<String> patterns) {
        return patterns.stream()
                .map(pattern -> URLEncoder.encode(pattern, StandardCharsets.UTF_8))
                .collect(Collectors.joining(","));
    }

    static List<DeclaredFilter> decode(String stored) {
        return Stream.of(StringUtils.tokenizeToStringArray(stored, " "))
                .map(filter -> filter.split("!", 2))
                .map(lists -> new DeclaredFilter(split(lists[0]), split(lists[1])))
                .toList();
    }

    private static List<String> split(String patterns) {
        return Stream.of(StringUtils.tokenizeToStringArray(patterns, ","))
                .map(pattern -> URLDecoder.decode(pattern, StandardCharsets.UTF_8))
                .toList();
    }

    TableFilter parsed() {
        return new TableFilter(patterns(included), patterns(excluded));
    }

    private static List<TablePattern> patterns(List<String> texts) {
        return texts.stream()
                .map(text -> TablePattern.parse("A durable consumer", text))
                .toList();
    }

    @Override
    public String toString() {
        return included + (excluded.isEmpty() ? "" : " without " + excluded);
    }
}
