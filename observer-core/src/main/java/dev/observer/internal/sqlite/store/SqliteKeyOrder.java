package dev.observer.internal.sqlite.store;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.state.KeyOrder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The order of a primary key, under the collations of its index. Only the pool's connections have the application's own.
 *
 * @param held the connection to ask, or null to borrow one
 */
record SqliteKeyOrder(
        List<String> columns,
        List<String> collations,
        Sessions sessions,
        @Nullable RawConnection held) implements KeyOrder {

    /** So that a sort has fewer values than a statement may. */
    private static final int MOST_COLUMNS = 64;

    static @Nullable SqliteKeyOrder of(Layout layout, RawConnection sql, Sessions sessions) throws SQLException {
        List<String> key = layout.keyColumns();
        if (key.isEmpty() || key.size() > MOST_COLUMNS) {
            return null;
        }
        // A key that is the rowid has no index.
        List<String> collations = new ArrayList<>(Collections.nCopies(key.size(), "BINARY"));
        String pragma = "PRAGMA " + SqlText.quote(layout.table().schema()) + ".";
        for (RawConnection.Values index :
                sql.query(pragma + "index_list(" + SqlText.quote(layout.table().table()) + ")")) {
            if (index.text(3).equals("pk")) {
                for (RawConnection.Values column :
                        sql.query(pragma + "index_xinfo(" + SqlText.quote(index.text(1)) + ")")) {
                    if (column.number(5) != 0 && key.contains(column.text(2))) {
                        collations.set(key.indexOf(column.text(2)), column.text(4));
                    }
                }
            }
        }
        return new SqliteKeyOrder(key.stream().map(SqlText::quote).toList(), collations, sessions, null);
    }

    SqliteKeyOrder on(RawConnection sql) {
        return new SqliteKeyOrder(columns, collations, sessions, sql);
    }

    @Override
    public String signature() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i) + collate(i))
                .collect(joining(", "));
    }

    @Override
    public List<Integer> sort(List<List<Object>> keys) throws SQLException {
        return held != null
                ? sort(held, keys)
                : sessions.with((session, justBorrowed) -> session.betweenTransactions(sql -> sort(sql, keys)));
    }

    private List<Integer> sort(RawConnection sql, List<List<Object>> keys) throws SQLException {
        List<Fragment> rows = IntStream.range(0, keys.size())
                .mapToObj(i -> new Fragment("(" + i + ", ?".repeat(columns.size()) + ")", new ArrayList<>(keys.get(i))))
                .toList();
        String order = IntStream.range(0, columns.size())
                .mapToObj(i -> "column" + (i + 2) + collate(i) + ", ")
                .collect(joining());
        List<Integer> sorted = new ArrayList<>();
        sql.readWhile(
                Fragment.of("SELECT column1 FROM (VALUES ", Fragment.join(", ", rows), ") ORDER BY ", order, "column1"),
                statement -> sorted.add(sql.db().column_int(statement, 0)));
        return sorted;
    }

    /** What follows {@code FROM table}. */
    Fragment rowsAfter(@Nullable List<Object> key) {
        if (key == null) {
            return Fragment.of(" ORDER BY ", signature());
        }
        // The index is searched for a row value only if its collations are stated on the right.
        String values = IntStream.range(0, columns.size())
                .mapToObj(i -> "?" + collate(i))
                .collect(joining(", "));
        return new Fragment(
                " WHERE (" + String.join(", ", columns) + ") > (" + values + ") ORDER BY " + signature(),
                new ArrayList<>(key));
    }

    private String collate(int column) {
        return " COLLATE " + SqlText.quote(collations.get(column));
    }
}
