package dev.observer.internal.include;

import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.binding.RowValues;
import dev.observer.internal.dialect.Column;
import dev.observer.internal.entry.RowKey;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.schema.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a batch of changes to included tables were joined to, and finds their roots in one query.
 *
 * <p>That query sees the present, which may be later than the changes. No root is lost by it: if a row on the way to the
 * root has moved or gone since, its own change is yet to come, and names where it was before.
 */
public final class ChangedRoots {

    /** Well below what any driver can bind. */
    private static final int MOST_VALUES = 10_000;

    private final Joins joins;

    /** By the index of a path. */
    private final Map<Integer, Set<RowKey>> wanted = new HashMap<>();

    private int values;
    private boolean all;

    public ChangedRoots(Joins joins) {
        this.joins = joins;
    }

    public void addAll() {
        all = true;
    }

    /** {@code known} is given the keys that need no query, if the listener takes them as plain values. */
    public void add(RowChange change, @Nullable Consumer<Row> known) {
        TableName table = new TableName(change.schema(), change.table());
        for (int path = 0; path < joins.paths().size() && !all; path++) {
            if (Join.is(Joins.last(joins.paths().get(path)).table(), table)) {
                all = change.operation() == Operation.TRUNCATE;
                boolean keysOnly = change.before() == null && change.after() == null;
                for (Row row : keysOnly
                        ? List.of(change.key())
                        : Stream.concat(Stream.ofNullable(change.before()), Stream.ofNullable(change.after()))
                                .toList()) {
                    add(path, row, known);
                }
            }
        }
    }

    private void add(int path, Row row, @Nullable Consumer<Row> known) {
        Join join = Joins.last(joins.paths().get(path));
        List<String> columns = join.columns().stream().map(Column::name).toList();
        RowValues logged = RowValues.of(row.asMap());
        // It was written when a column had another name, or was not logged.
        all |= !logged.columns().containsAll(columns);
        if (all) {
            return;
        }
        List<@Nullable Object> joined = Arrays.asList(logged.only(columns).valueArray());
        if (joined.contains(null)) {
            return;
        }
        // A text may equal a key that is spelt otherwise.
        boolean isKey = joins.paths().get(path).size() == 1
                && join.parentColumns().equals(joins.key())
                && (joined.get(0) instanceof Integer || joined.get(0) instanceof Long);
        if (known != null && isKey) {
            known.accept(Row.of(Map.of(joins.key().get(0).name(), joined.get(0))));
            return;
        }
        if (wanted.computeIfAbsent(path, index -> new LinkedHashSet<>()).add(new RowKey(joined))) {
            values += joined.size();
        }
    }

    public boolean isEmpty() {
        return !all && values == 0;
    }

    public boolean isFull() {
        return !all && values >= MOST_VALUES;
    }

    /** Reads them all at once, so that the listener is called with no query open. Each comes once. */
    public KeyFile read(Connection connection) throws SQLException {
        Fragment query = all
                ? joins.everyRoot()
                : Fragment.join(
                        " UNION ",
                        wanted.entrySet().stream()
                                .map(path -> joins.rootsOf(joins.paths().get(path.getKey()), path.getValue()))
                                .toList());
        KeyFile keys = new KeyFile(joins.root(), joins.dialect().rowFactory());
        try {
            joins.dialect().stream(connection, query, joins.key(), keys::add);
            return keys;
        } catch (SQLException | RuntimeException failure) {
            keys.close();
            throw failure;
        }
    }
}
