package dev.observer.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;

/** Keeps {@code DatabaseMetaData.getConnection()} from leading past the wrapper. */
final class ObservedMetaData {

    private ObservedMetaData() {}

    static DatabaseMetaData wrap(DatabaseMetaData target, ObservedConnection connection) {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "getConnection" -> connection;
            case "equals" -> proxy == arguments[0];
            default ->
                method.getReturnType() == ResultSet.class
                        ? connection.session().readMetaData(() -> ForwardingWrapper.forward(target, method, arguments))
                        : ForwardingWrapper.forward(target, method, arguments);
        };
        return (DatabaseMetaData) Proxy.newProxyInstance(
                ObservedMetaData.class.getClassLoader(), new Class<?>[] {DatabaseMetaData.class}, handler);
    }
}
