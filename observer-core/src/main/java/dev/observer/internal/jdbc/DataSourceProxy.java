package dev.observer.internal.jdbc;

import dev.observer.internal.schema.SchemaClock;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.support.JdbcUtils;

/** Wraps a DataSource in a proxy of its own class, so that it can still be injected as, say, a HikariDataSource. */
public final class DataSourceProxy implements MethodInterceptor {

    /** Says what becomes of each connection. */
    @FunctionalInterface
    public interface Sessions {

        /** What opens the connection's session, or null to hand the connection out as it is. */
        @Nullable
        SqlFunction<Connection, Session> opener(Connection connection) throws SQLException;
    }

    private final Sessions sessions;
    private final SchemaClock clock;

    private DataSourceProxy(Sessions sessions, SchemaClock clock) {
        this.sessions = sessions;
        this.clock = clock;
    }

    public static DataSource wrap(DataSource target, Sessions sessions, SchemaClock clock) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(canSubclass(target.getClass()));
        factory.addAdvice(new DataSourceProxy(sessions, clock));
        return (DataSource) factory.getProxy(target.getClass().getClassLoader());
    }

    /** The DataSource behind one of these proxies, or null for any other object. */
    public static @Nullable DataSource targetOf(Object candidate) {
        boolean ours = candidate instanceof Advised advised
                && Arrays.stream(advised.getAdvisors())
                        .anyMatch(advisor -> advisor.getAdvice() instanceof DataSourceProxy);
        return ours ? (DataSource) AopProxyUtils.getSingletonTarget(candidate) : null;
    }

    /** Whether the connection is one of ours, or wraps one. */
    public static boolean isObserved(Connection connection) throws SQLException {
        return connection.isWrapperFor(ObservedConnection.class);
    }

    // A final method would run on the proxy's own empty fields.
    private static boolean canSubclass(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && !type.isSealed()
                && Arrays.stream(type.getMethods())
                        .noneMatch(method ->
                                method.getName().equals("getConnection") && Modifier.isFinal(method.getModifiers()));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        @Nullable Object[] arguments = invocation.getArguments();
        if (arguments.length == 1 && arguments[0] instanceof ObservedConnection connection) {
            // Such as evictConnection and shouldClose: a pool knows only its own connections.
            arguments[0] = connection.target();
        }
        Object proxy = ((ProxyMethodInvocation) invocation).getProxy();
        String method = invocation.getMethod().getName();
        if (method.equals("unwrap") && arguments[0] instanceof Class<?> type && type.isInstance(proxy)) {
            return proxy;
        }
        Object result = invocation.proceed();
        return method.equals("getConnection") && result instanceof Connection connection ? observe(connection) : result;
    }

    private Connection observe(Connection connection) throws SQLException {
        try {
            SqlFunction<Connection, Session> opener = sessions.opener(connection);
            if (opener == null) {
                return connection;
            }
            ObservedConnection observed = new ObservedConnection(connection, opener, clock);
            if (!(connection instanceof ConnectionProxy)) {
                observed.session();
            }
            return observed;
        } catch (SQLException | RuntimeException failure) {
            JdbcUtils.closeConnection(connection);
            throw failure;
        }
    }
}
