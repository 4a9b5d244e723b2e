package dev.observer.internal.hibernate;

import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Reads names as Hibernate writes them into SQL. */
final class SqlNames {

    private SqlNames() {}

    /** The parts of a dotted name, in any dialect's quotes. */
    static List<NamePattern> parse(String sql) {
        return NamePattern.parse(sql.replace('`', '"'));
    }

    /** An entity may also be mapped to a query. */
    static boolean isTable(String expression) {
        return !expression.stripLeading().startsWith("(") && !parse(expression).isEmpty();
    }

    /** The parts are those of {@link #parse}. */
    static TablePattern table(String origin, List<NamePattern> parts) {
        int last = parts.size() - 1;
        return new TablePattern(origin, last > 0 ? parts.get(last - 1) : null, parts.get(last));
    }

    static NamePattern column(String sql) {
        List<NamePattern> parts = parse(sql);
        return parts.size() == 1 ? parts.get(0) : new NamePattern(sql, true);
    }

    /** -1 if it is not among them. */
    static int position(NamePattern name, List<String> columns) {
        int exact = columns.indexOf(name.quoted() ? name.text() : name.text().toLowerCase(Locale.ROOT));
        return exact >= 0
                ? exact
                : IntStream.range(0, columns.size())
                        .filter(i -> columns.get(i).equalsIgnoreCase(name.text()))
                        .findFirst()
                        .orElse(-1);
    }
}
