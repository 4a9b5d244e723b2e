package dev.observer.internal.jdbc;

import dev.observer.internal.sql.SqlStatement;
import java.util.List;
import java.util.Set;

/**
 * How one of the application's SQL texts goes to the driver.
 *
 * @param sql the text to send
 * @param statements the application's own statements
 * @param added the positions, among the results of {@code sql}, of those that the application must not see
 */
public record Plan(String sql, List<SqlStatement> statements, Set<Integer> added) {

    public static Plan unchanged(String sql, List<SqlStatement> statements) {
        return new Plan(sql, statements, Set.of());
    }
}
