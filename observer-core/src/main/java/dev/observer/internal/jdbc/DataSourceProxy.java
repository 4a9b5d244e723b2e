package dev.observer.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.observer.internal.schema.SchemaClock;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.InfrastructureProxy;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.ClassUtils;

/** Wraps a DataSource in a proxy of its own class, so that it can still be injected as, say, a HikariDataSource. */
public final class DataSourceProxy implements MethodInterceptor {

    /** Says what becomes of each connection. */
    @FunctionalInterface
    public interface Sessions {

        /** What opens the connection's session, or null to hand the connection out as it is. */
        @Nullable
        SqlFunction<Connection, Session> opener(Connection connection) throws SQLException;
    }

    private static final Log LOG = LogFactory.getLog(DataSourceProxy.class);

    private final Sessions sessions;
    private final SchemaClock clock;

    private DataSourceProxy(Sessions sessions, SchemaClock clock) {
        this.sessions = sessions;
        this.clock = clock;
    }

    /**
     * Returns what the application must use in place of the target. A {@link TransactionAwareDataSourceProxy} stays
     * itself and gets the wrapper as its target, since transaction managers go past it to begin and to commit.
     */
    public static DataSource wrap(DataSource target, Sessions sessions, SchemaClock clock) {
        return new DataSourceProxy(sessions, clock).install(target);
    }

    /** Wraps another instance of a DataSource as its first was wrapped, if that was. */
    public static DataSource wrapLike(DataSource first, DataSource another) {
        return adviceInChain(first).map(advice -> advice.install(another)).orElse(another);
    }

    /** What the connections of this DataSource have in common with no other's, or null if it is not wrapped. */
    public static @Nullable Object identity(DataSource source) {
        return adviceInChain(source).orElse(null);
    }

    private static Optional<DataSourceProxy> adviceInChain(DataSource source) {
        return DataSources.chain(source).stream()
                .map(DataSourceProxy::adviceOf)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Wraps the DataSource for one user of it, and changes nothing in it. */
    public static DataSource wrapOutside(DataSource target, Sessions sessions, SchemaClock clock) {
        return new DataSourceProxy(sessions, clock).proxy(target);
    }

    /** What to borrow from for work of our own, which must never join the calling thread's transaction. */
    public static DataSource poolOf(DataSource target) {
        TransactionAwareDataSourceProxy aware = transactionAware(target);
        if (aware == null) {
            return target;
        }
        DataSource beneath = requireNonNull(aware.getTargetDataSource());
        // An earlier ObservedDatabase has left its wrapper there.
        return beneath instanceof SharedPool ? requireNonNullElse(targetOf(beneath), beneath) : beneath;
    }

    private static @Nullable TransactionAwareDataSourceProxy transactionAware(DataSource target) {
        TransactionAwareDataSourceProxy innermost = null;
        for (DataSource link : DataSources.chain(target)) {
            if (link instanceof TransactionAwareDataSourceProxy aware && aware.getTargetDataSource() != null) {
                innermost = aware;
            }
        }
        return innermost;
    }

    private DataSource install(DataSource target) {
        TransactionAwareDataSourceProxy aware = transactionAware(target);
        if (aware == null) {
            return proxy(target);
        }
        aware.setTargetDataSource(proxy(poolOf(target), SharedPool.class));
        return target;
    }

    private DataSource proxy(DataSource target, Class<?>... added) {
        Class<?> type = target.getClass();
        ProxyFactory factory = factory(type, added);
        factory.setTarget(target);
        factory.addAdvice(this);
        try {
            return (DataSource) factory.getProxy(ProxyClassLoader.forPool(type));
        } catch (AopConfigException | LinkageError noSubclass) {
            LOG.debug("Could not subclass " + type.getName() + ", so its wrapper has only its interfaces.", noSubclass);
            factory.setProxyTargetClass(false);
            return (DataSource) factory.getProxy(ProxyClassLoader.forPool(type));
        }
    }

    /** The class of the wrapper for a DataSource of this type. Asking for it ahead of time has Spring generate it. */
    public static Class<?> proxyClass(Class<?> type) {
        ProxyFactory factory = factory(type);
        factory.setTargetClass(type);
        return factory.getProxyClass(ProxyClassLoader.forPool(type));
    }

    private static ProxyFactory factory(Class<?> type, Class<?>... added) {
        ProxyFactory factory = new ProxyFactory(added);
        factory.setProxyTargetClass(canSubclass(type));
        for (Class<?> implemented : ClassUtils.getAllInterfacesForClass(type)) {
            if (Modifier.isPublic(implemented.getModifiers()) || ProxyClassLoader.seesUs(type)) {
                factory.addInterface(implemented);
            }
        }
        factory.addInterface(DataSource.class);
        return factory;
    }

    /** The DataSource behind one of these proxies, or null for any other object. */
    public static @Nullable DataSource targetOf(Object candidate) {
        return adviceOf(candidate).isPresent() ? (DataSource) AopProxyUtils.getSingletonTarget(candidate) : null;
    }

    private static Optional<DataSourceProxy> adviceOf(Object candidate) {
        return candidate instanceof Advised advised
                ? Arrays.stream(advised.getAdvisors())
                        .map(advisor -> advisor.getAdvice())
                        .filter(DataSourceProxy.class::isInstance)
                        .map(DataSourceProxy.class::cast)
                        .findFirst()
                : Optional.empty();
    }

    /** Whether the connection is one of ours, or wraps one. */
    public static boolean isObserved(Connection connection) throws SQLException {
        return connection.isWrapperFor(ObservedConnection.class);
    }

    /** Makes a call on the driver's connection that the session must count as a write. */
    public static void asWrite(Connection connection, SqlAction action) throws SQLException {
        if (isObserved(connection)) {
            connection.unwrap(ObservedConnection.class).changeRow(action);
        } else {
            action.run();
        }
    }

    /** Whether its wrapper can be of its class. A final method would run on the proxy's own empty fields. */
    public static boolean canSubclass(Class<?> type) {
        return !type.isInterface()
                && !Modifier.isFinal(type.getModifiers())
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
            arguments[0] = connection.pooled();
        }
        Object proxy = ((ProxyMethodInvocation) invocation).getProxy();
        String method = invocation.getMethod().getName();
        if (method.equals("unwrap") && arguments[0] instanceof Class<?> type && type.isInstance(proxy)) {
            return proxy;
        }
        DataSource target = (DataSource) requireNonNull(invocation.getThis());
        if (method.equals("getWrappedObject") && !(target instanceof InfrastructureProxy)) {
            return target;
        }
        Object result = invocation.proceed();
        return method.equals("getConnection") && result instanceof Connection connection
                ? observe(connection, target)
                : result;
    }

    private Connection observe(Connection connection, DataSource source) throws SQLException {
        try {
            Connection adapted = UcpConnections.adapt(connection, source);
            SqlFunction<Connection, Session> opener = sessions.opener(adapted);
            if (opener == null) {
                return connection;
            }
            ObservedConnection observed = new ObservedConnection(connection, adapted, opener, clock, this);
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
