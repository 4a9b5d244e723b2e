package dev.observer;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** Writes and matches the table names of {@link DatabaseEvent#tables()}. */
final class TableLabels {

    // Possessive, because a group that can backtrack takes a stack frame for each repetition.
    private static final String PART = "(\"(?:[^\"]++|\"\")*+\"|[^\".][^.]*+)";
    private static final Pattern QUALIFIED = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    /** A null schema is the default one. */
    record Name(@Nullable String schema, String table) {}

    private TableLabels() {}

    static String label(String schema, String table, String defaultSchema) {
        return schema.equals(defaultSchema) ? part(table) : part(schema) + "." + part(table);
    }

    private static String part(String name) {
        boolean ambiguous = name.isEmpty() || name.contains(".") || name.startsWith("\"");
        return ambiguous ? '"' + name.replace("\"", "\"\"") + '"' : name;
    }

    static boolean matches(String pattern, String label, String defaultSchema) {
        Matcher wanted = QUALIFIED.matcher(pattern.strip());
        if (!wanted.matches()) {
            throw new IllegalArgumentException("\"" + pattern + "\" is not a table pattern."
                    + " Write table or schema.table, with * for any characters.");
        }
        Matcher actual = QUALIFIED.matcher(label);
        if (!actual.matches()) {
            return false;
        }
        String schema = actual.group(1) == null ? defaultSchema : unquote(actual.group(1));
        boolean inSchema =
                wanted.group(1) == null ? schema.equals(defaultSchema) : matchesPart(wanted.group(1), schema);
        return inSchema && matchesPart(wanted.group(2), unquote(actual.group(2)));
    }

    private static boolean matchesPart(String pattern, String name) {
        if (pattern.startsWith("\"")) {
            return unquote(pattern).equals(name);
        }
        // Spring's matcher recurses at each star of a run.
        String single = pattern.contains("**") ? pattern.replaceAll("\\*+", "*") : pattern;
        return PatternMatchUtils.simpleMatch(single.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
    }

    private static String unquote(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }
}
