package dev.observer.internal.state;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.SqlFunction;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Bounds a fetch in bytes, which a number of rows does not. The first row always fits, so that a reader gets on. */
public final class FetchBudget {
    /** What one fetch may take of the heap. */
    public static final long BYTES = Math.min(Runtime.getRuntime().maxMemory() / 16, 256L << 20);

    /** What a row takes apart from its large columns. */
    private static final int ROW_OVERHEAD = 512;

    private FetchBudget() {}

    private record Sized(long id, long bytes) {}

    /**
     * The first rows by {@code id}, which is an expression, as is their {@code size} in bytes. Sizes are asked for first,
     * since a driver has all of a result on the heap before it shows one row. It is empty only if there are none.
     *
     * @param from the FROM and WHERE clauses
     */
    static <T> List<T> fetch(
            Connection connection,
            String columns,
            Fragment from,
            String id,
            String size,
            int limit,
            SqlFunction<ResultSet, T> row)
            throws SQLException {
        while (true) {
            List<Sized> sizes = Fragment.of(
                            "SELECT ",
                            id,
                            ", ",
                            size,
                            from,
                            " ORDER BY 1 LIMIT ",
                            Math.min(limit, BYTES / ROW_OVERHEAD))
                    .query(connection, sized -> new Sized(sized.getLong(1), sized.getLong(2)));
            if (sizes.isEmpty()) {
                return List.of();
            }
            int count = fitting(sizes);
            Fragment range = Fragment.of(
                    " BETWEEN ",
                    Fragment.value(sizes.get(0).id()),
                    " AND ",
                    Fragment.value(sizes.get(count - 1).id()));
            List<T> rows = Fragment.of("SELECT ", columns, from, " AND ", id, range, " ORDER BY ", id, " LIMIT ", count)
                    .query(connection, row);
            // Those that were measured may have gone meanwhile.
            if (!rows.isEmpty()) {
                return rows;
            }
        }
    }

    private static int fitting(List<Sized> sizes) {
        long bytes = 0;
        for (int i = 0; i < sizes.size(); i++) {
            // As it was sent, and as it is decoded.
            bytes += ROW_OVERHEAD + 2 * sizes.get(i).bytes();
            if (bytes > BYTES) {
                return Math.max(1, i);
            }
        }
        return sizes.size();
    }
}
