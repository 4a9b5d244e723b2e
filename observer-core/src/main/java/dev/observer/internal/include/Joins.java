package dev.observer.internal.include;

import static java.util.Objects.requireNonNull;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways from a root table to the tables that it includes, and the SQL that follows them back. */
public final class Joins {

    private final TableDialect dialect;
    private final TableInfo root;

    /** Each starts at the root. */
    private final List<List<Join>> paths;

    Joins(TableDialect dialect, TableInfo root, List<List<Join>> paths) {
        this.dialect = dialect;
        this.root = root;
        this.paths = paths;
    }

    public List<Column> key() {
        return root.key();
    }

    TableDialect dialect() {
        return dialect;
    }

    TableInfo root() {
        return root;
    }

    List<List<Join>> paths() {
        return paths;
    }

    static Join last(List<Join> path) {
        return path.get(path.size() - 1);
    }

    /** Whether the event concerns a table that is joined, which the root may be too. */
    public boolean areAffectedBy(DatabaseEvent event) {
        return paths.stream()
                .map(path -> last(path).table())
                .anyMatch(table -> event.affects(
                        table.naming().ignoresCase()
                                ? table.name().toString()
                                : SqlText.quote(
                                        table.name().schema(), table.name().table())));
    }

    /** Whether an update has changed what its row is joined to. */
    public boolean areChangedBy(RowChange update) {
        TableName name = new TableName(update.schema(), update.table());
        return paths.stream()
                .map(Joins::last)
                .flatMap(join -> Stream.of(join, join.reversed()))
                .filter(join -> Join.is(join.table(), name))
                .flatMap(join -> join.columns().stream())
                .anyMatch(column -> update.changedColumns().contains(column.name()));
    }

    /** Refuses a join that the database cannot make, as of a number with a text. */
    public void check(Connection connection, String origin) {
        for (List<Join> path : paths) {
            try {
                Fragment.of(select(path), " WHERE 1 = 0").query(connection, row -> true);
            } catch (SQLException failure) {
                throw new ConfigurationException(
                        origin + " joins " + last(path) + ", which the database refuses: "
                                + DataSources.describe(failure) + ".",
                        "Join columns of like types, in tables that the application may read.",
                        failure);
            }
        }
    }

    Fragment everyRoot() {
        return Fragment.of(select(List.of()));
    }

    /** The keys of the roots that a row of the path's last table belongs to, if its join's columns have one of these values. */
    Fragment rootsOf(List<Join> path, Collection<RowKey> values) {
        Join join = last(path);
        List<String> columns = join.parentColumns().stream()
                .map(column -> name(path.size() - 1, column))
                .toList();
        List<List<Fragment>> rows = values.stream()
                .map(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> dialect.eventValue(
                                join.columns().get(i),
                                requireNonNull(row.values().get(i))))
                        .toList())
                .toList();
        return Fragment.of(select(path.subList(0, path.size() - 1)), " WHERE ", dialect.isAmong(columns, rows));
    }

    private String select(List<Join> path) {
        StringBuilder sql = new StringBuilder(path.isEmpty() ? "SELECT " : "SELECT DISTINCT ")
                .append(root.key().stream()
                        .map(column -> dialect.selectAsEvent(column, name(0, column)))
                        .collect(Collectors.joining(", ")))
                .append(" FROM ")
                .append(table(0, root));
        for (int step = 1; step <= path.size(); step++) {
            Join join = path.get(step - 1);
            sql.append(" JOIN ").append(table(step, join.table()));
            for (int i = 0; i < join.columns().size(); i++) {
                sql.append(i == 0 ? " ON " : " AND ")
                        .append(name(step - 1, join.parentColumns().get(i)))
                        .append(" = ")
                        .append(name(step, join.columns().get(i)));
            }
        }
        return sql.toString();
    }

    private String table(int step, TableInfo table) {
        return dialect.quote(table.name().schema()) + "."
                + dialect.quote(table.name().table()) + " t" + step;
    }

    private String name(int step, Column column) {
        return "t" + step + "." + dialect.quote(column.name());
    }
}
