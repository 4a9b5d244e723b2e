package dev.observer.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.SQLException;

/**
 * Runs as a prepared statement does; what a callable statement adds passes straight through. Each execution is a round trip,
 * beside which a proxy's cost is nothing.
 */
final class ObservedCallableStatement extends ObservedPreparedStatement implements InvocationHandler {

    private final CallableStatement target;
    private final CallableStatement proxy;

    ObservedCallableStatement(ObservedConnection connection, CallableStatement target, Plan plan) {
        super(connection, target, plan);
        this.target = target;
        this.proxy = (CallableStatement) Proxy.newProxyInstance(
                ObservedCallableStatement.class.getClassLoader(), new Class<?>[] {CallableStatement.class}, this);
    }

    @Override
    CallableStatement exposed() {
        return proxy;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Object invoke(Object called, Method method, Object[] arguments) throws SQLException {
        if (method.getName().equals("equals")) {
            return called == arguments[0];
        }
        return forward(method.getDeclaringClass() == CallableStatement.class ? target : this, method, arguments);
    }
}
