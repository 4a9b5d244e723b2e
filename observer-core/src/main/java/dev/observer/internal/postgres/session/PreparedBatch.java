package dev.observer.internal.postgres.session;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.ParameterList;
import org.postgresql.core.Query;
import org.postgresql.jdbc.PgStatement;
import org.springframework.util.ReflectionUtils;

/**
 * The driver cannot run a prepared text of several statements as a batch, and DDL is one once ours follows it. The
 * parameters that were added are nowhere but in the driver's fields, so its batch is rewritten there.
 */
final class PreparedBatch {

    private PreparedBatch() {}

    /** Makes each statement of each entry an entry of its own. Returns where the application's entries now begin. */
    static List<Integer> separate(PreparedStatement statement) throws SQLException {
        PgStatement driver = statement.unwrap(PgStatement.class);
        List<Query> queries = read(driver, "batchStatements");
        List<ParameterList> values = read(driver, "batchParameters");
        if (queries == null || values == null) {
            return List.of();
        }
        List<Integer> starts = new ArrayList<>();
        List<Query> singleQueries = new ArrayList<>();
        List<ParameterList> singleValues = new ArrayList<>();
        for (int i = 0; i < queries.size(); i++) {
            starts.add(singleQueries.size());
            Query[] parts = queries.get(i).getSubqueries();
            Collections.addAll(singleQueries, parts == null ? new Query[] {queries.get(i)} : parts);
            Collections.addAll(
                    singleValues, parts == null ? new ParameterList[] {values.get(i)} : partsOf(values.get(i)));
        }
        queries.clear();
        queries.addAll(singleQueries);
        values.clear();
        values.addAll(singleValues);
        return starts;
    }

    private static ParameterList[] partsOf(ParameterList values) throws SQLException {
        Method parts = accessible(ReflectionUtils.findMethod(values.getClass(), "getSubparams"));
        return (ParameterList[]) requireNonNull(ReflectionUtils.invokeMethod(parts, values));
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable List<T> read(PgStatement driver, String name) throws SQLException {
        Field field = accessible(ReflectionUtils.findField(PgStatement.class, name));
        return (List<T>) ReflectionUtils.getField(field, driver);
    }

    private static <T extends AccessibleObject> T accessible(@Nullable T member) throws SQLException {
        if (member == null || !member.trySetAccessible()) {
            throw new SQLFeatureNotSupportedException(
                    "With this PostgreSQL driver Observer cannot follow prepared DDL in a batch. Run it with execute().");
        }
        return member;
    }
}
