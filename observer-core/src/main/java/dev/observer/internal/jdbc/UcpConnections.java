package dev.observer.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Wrapper;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionProxy;

/**
 * Oracle's UCP unwraps a connection or a statement only to an interface, and drivers show much of what we need only in
 * their classes. This reaches those by way of the JDBC interface.
 */
final class UcpConnections {

    private UcpConnections() {}

    /** The connection of any other pool is returned as it is. */
    static Connection adapt(Connection connection, DataSource source) {
        boolean ucp = isUcp(connection)
                || (connection instanceof ConnectionProxy
                        && DataSources.chain(source).stream().anyMatch(UcpConnections::isUcp));
        return ucp ? adapt(connection, Connection.class) : connection;
    }

    private static boolean isUcp(Object candidate) {
        return candidate.getClass().getName().startsWith("oracle.ucp.");
    }

    private static <T extends Wrapper> T adapt(T target, Class<T> jdbcType) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("unwrap") && arguments[0] instanceof Class<?> type && !type.isInterface()) {
                Wrapper pooled = target instanceof ConnectionProxy lazy ? lazy.getTargetConnection() : target;
                return pooled.unwrap(jdbcType).unwrap(type);
            }
            return method.getName().equals("equals") ? proxy == arguments[0] : forward(target, method, arguments);
        };
        return jdbcType.cast(
                Proxy.newProxyInstance(UcpConnections.class.getClassLoader(), new Class<?>[] {jdbcType}, handler));
    }

    private static @Nullable Object forward(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            Object result = method.invoke(target, arguments);
            return method.getReturnType() == PreparedStatement.class
                    ? adapt((PreparedStatement) result, PreparedStatement.class)
                    : result;
        } catch (InvocationTargetException failure) {
            throw failure.getTargetException();
        }
    }
}
