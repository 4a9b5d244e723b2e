package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.PatternMatchUtils;

/** One part of a dotted name. {@code *} stands for any characters, except within double quotes. */
public record NamePattern(String text, boolean quoted) {

    // Possessive, because a group that can backtrack takes a stack frame for each repetition.
    private static final Pattern PART =
            Pattern.compile("\\G[\\x00- ]*+(?:\"((?:[^\"]++|\"\")++)\"|([^\".][^.]*+))\\s*+(\\.|\\z)");
    private static final Pattern LIST_ENTRY = Pattern.compile("(?:\"[^\"]*+\"|[^,])++");

    /** The parts of a dotted name, or none if it is malformed. */
    public static List<NamePattern> parse(String dotted) {
        List<NamePattern> parts = new ArrayList<>();
        Matcher part = PART.matcher(dotted);
        while (part.find()) {
            boolean quoted = part.group(1) != null;
            parts.add(new NamePattern(
                    quoted ? part.group(1).replace("\"\"", "\"") : part.group(2).trim(), quoted));
            if (part.group(3).isEmpty()) {
                return parts;
            }
        }
        return List.of();
    }

    /** Takes apart entries that are lists themselves, at commas outside double quotes. Blank ones are left out. */
    public static List<String> splitLists(Collection<String> entries) {
        return entries.stream()
                .flatMap(entry -> LIST_ENTRY.matcher(entry).results())
                .map(found -> found.group().strip())
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    public boolean hasWildcard() {
        return !quoted && text.contains("*");
    }

    public boolean matches(String name, Naming naming) {
        if (naming.ignoresCase()) {
            return matches(SqlText.fold(text), SqlText.fold(name));
        }
        // The spelling itself matches too, since YAML drops the double quotes that a user would think to write.
        return matches(text, name) || (!quoted && matches(SqlText.fold(text), name));
    }

    private boolean matches(String pattern, String name) {
        if (quoted) {
            return pattern.equals(name);
        }
        // Spring's matcher recurses at each star of a run.
        return PatternMatchUtils.simpleMatch(pattern.contains("**") ? pattern.replaceAll("\\*+", "*") : pattern, name);
    }

    @Override
    public String toString() {
        return quoted ? SqlText.quote(text) : text;
    }
}
