package dev.observer.internal.include;

import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A listener's root table and the entries of its {@code include}, as they are written. */
public record Includes(String origin, TablePattern root, List<Include> entries) {

    private static final String OUTSIDE_QUOTES = "(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)";
    private static final Pattern AND = Pattern.compile("(?i)\\s+and\\s+" + OUTSIDE_QUOTES);
    private static final Pattern EQUALS = Pattern.compile("=" + OUTSIDE_QUOTES);

    /** One table, or else the two that its equations join. */
    public record Include(String text, List<TablePattern> tables, List<Equation> equations) {}

    /** One part of a join that is spelt out. */
    public record Equation(Side left, Side right) {}

    /** A column with its table. */
    public record Side(TablePattern table, String column) {}

    public static Includes parse(String origin, List<TablePattern> tables, List<String> entries) {
        if (tables.size() != 1 || tables.get(0).hasWildcard()) {
            throw new ConfigurationException(
                    origin + " takes a Set of keys, which must be those of one table, but its tables are " + tables
                            + ".",
                    "Name that table in tables, and those that are joined to it in include.");
        }
        return new Includes(
                origin,
                tables.get(0),
                entries.stream().map(text -> entry(origin, text)).toList());
    }

    private static Include entry(String origin, String text) {
        List<Equation> equations = new ArrayList<>();
        for (String equation : EQUALS.matcher(text).find() ? AND.split(text, -1) : new String[0]) {
            String[] sides = EQUALS.split(equation, -1);
            if (sides.length != 2) {
                throw malformed(origin, text);
            }
            equations.add(new Equation(side(origin, sides[0], text), side(origin, sides[1], text)));
        }
        List<TablePattern> tables = equations.isEmpty()
                ? List.of(TablePattern.parse(origin, text))
                : List.of(
                        equations.get(0).left().table(),
                        equations.get(0).right().table());
        if (tables.stream().anyMatch(TablePattern::hasWildcard)) {
            throw malformed(origin, text);
        }
        return new Include(text, tables, List.copyOf(equations));
    }

    private static Side side(String origin, String side, String text) {
        List<NamePattern> parts = NamePattern.parse(side);
        int last = parts.size() - 1;
        if (last != 1 && last != 2) {
            throw malformed(origin, text);
        }
        return new Side(
                new TablePattern(origin, last == 2 ? parts.get(0) : null, parts.get(last - 1)),
                parts.get(last).text());
    }

    private static ConfigurationException malformed(String origin, String text) {
        return new ConfigurationException(
                origin + " includes \"" + text + "\", which is neither one table nor a join.",
                "Write a table's name without *, or a join as in \"visits.pet_id = pets.id\", with AND between several columns.");
    }

    /** The root, and then the others. */
    public List<TablePattern> tables() {
        return Stream.concat(Stream.of(root), entries.stream().flatMap(entry -> entry.tables().stream()))
                .distinct()
                .toList();
    }
}
