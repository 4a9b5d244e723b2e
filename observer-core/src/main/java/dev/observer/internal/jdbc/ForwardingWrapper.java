package dev.observer.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.springframework.util.ReflectionUtils;

/** What all wrappers share. A wrapper is equal only to itself, as a pool's are. */
abstract class ForwardingWrapper implements Wrapper {

    private final Wrapper target;

    ForwardingWrapper(Wrapper target) {
        this.target = target;
    }

    /** What the application holds: this wrapper, or a proxy in front of it. */
    Wrapper exposed() {
        return this;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(exposed()) ? type.cast(exposed()) : target.unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(exposed()) || target.isWrapperFor(type);
    }

    @Override
    public final String toString() {
        return target.toString();
    }

    /** For a wrapper that is a proxy. It throws what the target throws. */
    static Object forward(Object target, Method method, Object[] arguments) throws SQLException {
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
