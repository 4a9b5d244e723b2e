package dev.observer.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Uses a DataSource from outside the application's transactions, and reads its settings. */
public final class DataSources {

    private DataSources() {}

    /** Borrows a connection for one piece of work. */
    public static <T> T withConnection(DataSource source, SqlFunction<Connection, T> work) throws SQLException {
        Connection connection = source.getConnection();
        return Cleanup.always(
                () -> work.apply(UcpConnections.adapt(connection, source)),
                () -> DataSourceUtils.doCloseConnection(connection, source));
    }

    /** Runs work in the connection's open transaction, or else in one of its own. */
    public static <T> T inTransaction(Connection connection, SqlCall<T> work) throws SQLException {
        if (!connection.getAutoCommit()) {
            return work.call();
        }
        connection.setAutoCommit(false);
        try {
            T result = work.call();
            connection.commit();
            connection.setAutoCommit(true);
            return result;
        } catch (SQLException | RuntimeException | Error failure) {
            Cleanup.after(failure, () -> {
                connection.rollback();
                connection.setAutoCommit(true);
            });
            throw failure;
        }
    }

    /** A database's error without the parts that may quote row data. */
    public static String describe(SQLException failure) {
        SQLException first = failure instanceof BatchUpdateException && failure.getNextException() != null
                ? failure.getNextException()
                : failure;
        String state = first.getSQLState();
        if (state != null && (state.startsWith("22") || state.startsWith("P0"))) {
            return "a value was refused (SQLSTATE " + state + ")";
        }
        return String.valueOf(first.getMessage()).lines().findFirst().orElse("");
    }

    /** The DataSource, and then each that Spring's delegating ones lead to. */
    public static List<DataSource> chain(DataSource source) {
        return Stream.iterate(
                        source,
                        Objects::nonNull,
                        link -> link instanceof DelegatingDataSource outer ? outer.getTargetDataSource() : null)
                .toList();
    }

    /** The JDBC URL, where the DataSource shows one. */
    public static @Nullable String url(DataSource source) {
        return property(source, String.class, "jdbcUrl", "url", "URL");
    }

    /** The first of these bean properties that has a value. Pools share no interface for them. */
    public static <T> @Nullable T property(DataSource source, Class<T> type, String... names) {
        for (String name : names) {
            Method getter = ClassUtils.getMethodIfAvailable(
                    source.getClass(), "get" + StringUtils.capitalize(name), new Class<?>[0]);
            if (getter != null && type.isAssignableFrom(getter.getReturnType())) {
                Object value = read(getter, source);
                if (value != null) {
                    return type.cast(value);
                }
            }
        }
        return null;
    }

    // Some pools refuse a getter by throwing: UCP's getPassword() throws NoSuchMethodError.
    private static @Nullable Object read(Method getter, DataSource source) {
        try {
            ReflectionUtils.makeAccessible(getter);
            return ReflectionUtils.invokeMethod(getter, source);
        } catch (RuntimeException | LinkageError refused) {
            return null;
        }
    }
}
