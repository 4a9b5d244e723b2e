package dev.observer.internal.hibernate;

import dev.observer.internal.selection.NamePattern;
import java.util.List;

/** Reads names as Hibernate writes them into SQL. */
final class SqlNames {

    private SqlNames() {}

    /** The parts of a dotted name, in any dialect's quotes. */
    static List<NamePattern> parse(String sql) {
        return NamePattern.parse(sql.replace('`', '"'));
    }
}
