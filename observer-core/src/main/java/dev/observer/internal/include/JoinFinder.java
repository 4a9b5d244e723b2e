package dev.observer.internal.include;

import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.ForeignKey;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Asks the catalog how each included table is joined, and refuses one whose changes could not name their roots. */
public final class JoinFinder {

    private final Includes includes;
    private final Selection selection;
    private final UnaryOperator<TablePattern> spelling;
    private final TableDialect dialect;
    private final Connection connection;

    /** The root, and the tables that have been joined so far. */
    private final List<TableInfo> earlier = new ArrayList<>();

    /** {@code spelling} gives a name as the catalog has it, where that is known. */
    public JoinFinder(
            Includes includes,
            Selection selection,
            UnaryOperator<TablePattern> spelling,
            TableDialect dialect,
            Connection connection) {
        this.includes = includes;
        this.selection = selection;
        this.spelling = spelling;
        this.dialect = dialect;
        this.connection = connection;
    }

    public Joins find() throws SQLException {
        TableInfo root = describe(includes.root());
        if (root.key().isEmpty()) {
            throw refusal(
                    "takes the keys of " + Join.label(root) + ", which has no primary key.",
                    "Give it one, or take a RowChange.");
        }
        requireShown(root, root.key());
        earlier.add(root);
        Set<List<Join>> paths = new LinkedHashSet<>(Set.of(List.of()));
        for (Includes.Include entry : includes.entries()) {
            List<Join> joins = entry.equations().isEmpty()
                    ? byForeignKey(describe(entry.tables().get(0)))
                    : asSpelt(entry);
            List<List<Join>> known = List.copyOf(paths);
            for (Join join : joins) {
                requireLogged(join);
                known.stream()
                        .filter(path -> same(
                                path.isEmpty()
                                        ? root
                                        : path.get(path.size() - 1).table(),
                                join.parent()))
                        .forEach(path -> paths.add(
                                Stream.concat(path.stream(), Stream.of(join)).toList()));
                if (rank(join.table()) == earlier.size()) {
                    earlier.add(join.table());
                }
            }
        }
        return new Joins(
                dialect, root, paths.stream().filter(path -> !path.isEmpty()).toList());
    }

    private TableInfo describe(TablePattern name) throws SQLException {
        TableInfo table = dialect.describe(connection, spelling.apply(name), false)
                .orElseThrow(() -> refusal(
                        "names \"" + name + "\", but there is no such table.",
                        "Correct the name, or create the table first."));
        if (TablePattern.anyMatches(selection.excluded(), table.name(), table.naming())) {
            throw refusal(
                    "needs the changes to " + name + ", but that table is excluded.",
                    "Remove it from the exclusions, or from the listener.");
        }
        return table;
    }

    private List<Join> byForeignKey(TableInfo table) throws SQLException {
        String name = Join.label(table);
        if (rank(table) < earlier.size()) {
            throw refusal(
                    "includes " + name + ", which it has already.",
                    "Remove the entry, or spell a further join, as in \"staff.manager_id = staff.id\".");
        }
        Set<Join> joins = new LinkedHashSet<>();
        for (TableInfo parent : earlier) {
            joins.addAll(references(table, parent));
            references(parent, table).forEach(join -> joins.add(join.reversed()));
        }
        List<String> others = earlier.stream().map(Join::label).toList();
        if (joins.isEmpty()) {
            throw refusal(
                    "includes " + name + ", but no foreign key joins that to any of " + others + ".",
                    "List it after the table that it is joined to, or spell its join, as in \"visits.pet_id = pets.id\".");
        }
        if (joins.size() > 1) {
            throw refusal(
                    "includes " + name + ", but several foreign keys join that to " + others + ".",
                    "Spell the join in its place, with an entry for each that you mean: " + joins + ".");
        }
        return List.copyOf(joins);
    }

    private List<Join> references(TableInfo from, TableInfo to) throws SQLException {
        List<Join> joins = new ArrayList<>();
        for (ForeignKey key : dialect.foreignKeys(connection, from.name())) {
            if (Join.is(to, key.target())) {
                joins.add(new Join(
                        from,
                        columns(from, key.columns()),
                        to,
                        key.referenced().isEmpty() ? to.key() : columns(to, key.referenced())));
            }
        }
        return joins;
    }

    /** Of the two tables, the one that came later is the included one. A table is joined to itself both ways. */
    private List<Join> asSpelt(Includes.Include entry) throws SQLException {
        TableInfo left = describe(entry.tables().get(0));
        TableInfo right = describe(entry.tables().get(1));
        List<String> ofLeft = new ArrayList<>();
        List<String> ofRight = new ArrayList<>();
        for (Includes.Equation equation : entry.equations()) {
            TableInfo first = describe(equation.left().table());
            TableInfo second = describe(equation.right().table());
            boolean inOrder = same(first, left) && same(second, right);
            if (!inOrder && !(same(first, right) && same(second, left))) {
                throw refusal(
                        "includes \"" + entry.text() + "\", which does not join just two tables.",
                        "Give each join an entry of its own.");
            }
            ofLeft.add((inOrder ? equation.left() : equation.right()).column());
            ofRight.add((inOrder ? equation.right() : equation.left()).column());
        }
        if (Math.min(rank(left), rank(right)) == earlier.size()) {
            throw refusal(
                    "includes \"" + entry.text() + "\", but neither table is the root or an earlier entry.",
                    "List it after the entry that includes one of them.");
        }
        Join join = new Join(left, columns(left, ofLeft), right, columns(right, ofRight));
        return same(left, right)
                ? List.of(join, join.reversed())
                : List.of(rank(left) > rank(right) ? join : join.reversed());
    }

    private int rank(TableInfo table) {
        return (int) earlier.stream().takeWhile(other -> !same(other, table)).count();
    }

    private static boolean same(TableInfo one, TableInfo other) {
        return Join.is(one, other.name());
    }

    private List<Column> columns(TableInfo table, List<String> names) {
        return names.stream()
                .map(name -> table.column(name)
                        .orElseThrow(() -> refusal(
                                "joins by \"" + name + "\", but " + Join.label(table) + " has no such column."
                                        + Suggestions.didYouMean(name, table.columnNames()),
                                "Give the column's name as the database has it.")))
                .toList();
    }

    /** Only its change can tell what a row was joined to before. */
    private void requireLogged(Join join) {
        TableInfo table = join.table();
        requireShown(table, join.columns());
        if (selection.isKeysOnly(table.name(), table.naming())) {
            requireShown(table, table.key());
            if (!table.key().containsAll(join.columns())) {
                throw refusal(
                        "joins " + join + ", but " + Join.label(table)
                                + " is in observer.keys-only, so its changes do not say what a row belonged to.",
                        "Remove it from observer.keys-only. Columns that must not be logged can go in observer.exclude-columns.");
            }
        }
        requireShown(join.parent(), join.parentColumns());
    }

    private void requireShown(TableInfo table, List<Column> columns) {
        for (Column column : columns) {
            if (selection.hidden().stream()
                    .anyMatch(entry -> entry.matches(table.name(), column.name(), table.naming()))) {
                throw refusal(
                        "needs the column " + Join.label(table) + "." + column.name()
                                + " to name its keys, but observer.exclude-columns hides it.",
                        "Remove it from observer.exclude-columns, or its table from the listener.");
            }
        }
    }

    private ConfigurationException refusal(String problem, String remedy) {
        return new ConfigurationException(includes.origin() + " " + problem, remedy);
    }
}
