package dev.observer.internal.selection;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.CopyStatement;
import dev.observer.internal.sql.SqlText;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's excluded columns, and the rules by which other columns succeed them. An entry only finds a column. From then
 * on the column is stored as excluded, and is followed through DDL; where that leaves several candidates, all are excluded.
 *
 * <p>PostgreSQL must apply these rules inside the transaction that runs the DDL, so it has them in {@code exclude.sql}.
 * Here column names ignore case.
 *
 * @param columns all of the table's, in order
 */
public record ExcludedColumns(TableName table, List<String> columns, Set<ExcludedColumn> excluded) {

    /** What people and tools add to a table's name for the copy that rebuilds it. It serves PostgreSQL too. */
    public static final String COPY_AFFIXES =
            "(?:[_0-9v]|new|old|tmp|temp|copy|bak|backup|next|shadow|rebuil[dt]|gho|alembic|dg)*";

    private static final Pattern AFFIXES = Pattern.compile(COPY_AFFIXES);

    /** With what the entries match under the present names. */
    public ExcludedColumns matching(Collection<ColumnPattern> entries, Naming naming) {
        return with(entries.stream()
                .filter(entry -> entry.table().matches(table, naming))
                .flatMap(entry -> columns.stream()
                        .filter(column -> entry.column().matches(column, naming))
                        .map(column -> new ExcludedColumn(column, entry.toString()))));
    }

    public ExcludedColumns with(Stream<ExcludedColumn> more) {
        return new ExcludedColumns(
                table, columns, Stream.concat(excluded.stream(), more).collect(Collectors.toUnmodifiableSet()));
    }

    /** The part that these entries keep out, as the table spells it. */
    public Set<ExcludedColumn> of(Collection<ColumnPattern> entries) {
        Set<String> texts = entries.stream().map(ColumnPattern::toString).collect(Collectors.toSet());
        return namesakes(columns).filter(one -> texts.contains(one.entry())).collect(Collectors.toSet());
    }

    /** The same as names, in order. */
    public List<String> hiddenBy(Collection<ColumnPattern> entries) {
        Set<String> hidden = of(entries).stream().map(ExcludedColumn::column).collect(Collectors.toSet());
        return columns.stream().filter(hidden::contains).toList();
    }

    /** Their successors once a single statement has left the table with these columns. */
    public Stream<ExcludedColumn> afterStatement(List<String> now) {
        return successors(
                column -> now.size() == columns.size() ? at(now, indexOf(columns, column)) : namesake(now, column));
    }

    /**
     * Their successors after any number of changes that were not seen.
     *
     * @param mayHaveSwapped whether columns in another order may have swapped their names
     */
    public Stream<ExcludedColumn> afterUnseen(List<String> now, boolean mayHaveSwapped) {
        boolean swapped = mayHaveSwapped
                && now.size() == columns.size()
                && added(now).findAny().isEmpty();
        return successors(column -> {
            int was = indexOf(columns, column);
            int is = indexOf(now, column);
            if (is < 0) {
                return added(now);
            }
            // One that has moved may only have taken the name, from a column that is now before it.
            Stream<String> others =
                    swapped ? at(now, was) : added(now.subList(0, is == was ? 0 : Math.min(is, was + 1)));
            return Stream.concat(at(now, is), others);
        });
    }

    /** Those of these columns that have an excluded one's name. */
    public Stream<ExcludedColumn> namesakes(List<String> others) {
        return successors(column -> namesake(others, column));
    }

    /**
     * Their successors in a new table, if its name or its columns say that it may be a copy of this one.
     *
     * @param seen whether the statements that fill it will be seen, and will tell more
     */
    public Stream<ExcludedColumn> inNewTable(ExcludedColumns other, boolean seen) {
        long shared = other.columns.size() - added(other.columns).count();
        boolean alike = table.schema().equals(other.table.schema())
                && ((shared == columns.size() && shared == other.columns.size())
                        || (shared >= 3 && 4 * shared >= 3L * Math.min(columns.size(), other.columns.size())));
        return Stream.concat(alike && !seen ? namesakes(other.columns) : Stream.empty(), inRenamedTable(other, seen));
    }

    /** The same for a table that has only got a new name: this one's, or one that differs as a copy's does. */
    public Stream<ExcludedColumn> inRenamedTable(ExcludedColumns other, boolean seen) {
        if (!table.schema().equals(other.table.schema())
                || !(extendsName(table, other.table) || extendsName(other.table, table))) {
            return Stream.empty();
        }
        Set<String> settled = other.excluded.stream().map(ExcludedColumn::entry).collect(Collectors.toSet());
        return Stream.concat(
                namesakes(other.columns),
                successors(column ->
                                seen || indexOf(other.columns, column) >= 0 ? Stream.empty() : added(other.columns))
                        .filter(candidate -> !settled.contains(candidate.entry())));
    }

    /** Their successors in the table that a statement fills. {@code writable} are its columns that take values. */
    public Stream<ExcludedColumn> copiedBy(CopyStatement copy, List<String> writable) {
        if (!copy.names().contains(SqlText.fold(table.table()))) {
            return Stream.empty();
        }
        List<String> filled = copy.columns().isEmpty() ? writable : copy.columns();
        return successors(column -> copy.sources().stream().flatMap(source -> switch (source.name()) {
            case CopyStatement.WHOLE_ROW -> at(filled, source.position() + indexOf(columns, column));
            case CopyStatement.ANY_COLUMNS -> indexOf(filled, column) < 0 ? added(filled) : namesake(filled, column);
            default ->
                source.name().equals(SqlText.fold(column))
                        ? at(filled, source.position() + (source.position() < 0 ? filled.size() : 0))
                        : Stream.empty();
        }));
    }

    /** What the log says of a column that is excluded although its entry does not name it. */
    public static String notice(TableName table, String column) {
        return "Column \"" + column + "\" of " + table
                + " is excluded too, since it holds, or may hold, what an entry of exclude-columns named."
                + " If it is no secret, replace that entry with one that is spelt differently, such as by adding a * to it.";
    }

    private Stream<ExcludedColumn> successors(Function<String, Stream<String>> of) {
        return excluded.stream()
                .filter(one -> indexOf(columns, one.column()) >= 0)
                .flatMap(one -> of.apply(one.column()).map(column -> new ExcludedColumn(column, one.entry())));
    }

    private Stream<String> added(List<String> now) {
        return now.stream().filter(column -> indexOf(columns, column) < 0);
    }

    private static boolean extendsName(TableName longer, TableName shorter) {
        String name = SqlText.fold(longer.table());
        String base = SqlText.fold(shorter.table());
        return name.contains(base) && AFFIXES.matcher(name.replace(base, "_")).matches();
    }

    private static Stream<String> namesake(List<String> columns, String name) {
        return at(columns, indexOf(columns, name));
    }

    private static Stream<String> at(List<String> columns, int position) {
        return position >= 0 && position < columns.size() ? Stream.of(columns.get(position)) : Stream.empty();
    }

    private static int indexOf(List<String> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
