package dev.observer.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.springframework.util.ReflectionUtils;

/** Keeps {@code DatabaseMetaData.getConnection()} from leading past the wrapper. */
final class ObservedMetaData {

    private ObservedMetaData() {}

    static DatabaseMetaData wrap(DatabaseMetaData target, ObservedConnection connection) {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "getConnection" -> connection;
            case "equals" -> proxy == arguments[0];
            default ->
                method.getReturnType() == ResultSet.class
                        ? connection.session().readMetaData(() -> invoke(target, method, arguments))
                        : invoke(target, method, arguments);
        };
        return (DatabaseMetaData) Proxy.newProxyInstance(
                ObservedMetaData.class.getClassLoader(), new Class<?>[] {DatabaseMetaData.class}, handler);
    }

    private static Object invoke(Object target, Method method, Object[] arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException failure) {
            if (failure.getCause() instanceof SQLException cause) {
                throw cause;
            }
            ReflectionUtils.handleReflectionException(failure);
            throw new IllegalStateException(failure);
        }
    }
}
