package dev.observer.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;

/** Keeps {@code DatabaseMetaData.getConnection()} from leading past the wrapper. */
final class ObservedMetaData {

    private ObservedMetaData() {}

    static DatabaseMetaData wrap(DatabaseMetaData target, Connection connection) {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "getConnection" -> connection;
            case "equals" -> proxy == arguments[0];
            default -> invoke(target, method, arguments);
        };
        return (DatabaseMetaData) Proxy.newProxyInstance(
                ObservedMetaData.class.getClassLoader(), new Class<?>[] {DatabaseMetaData.class}, handler);
    }

    private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            throw failure.getTargetException();
        }
    }
}
