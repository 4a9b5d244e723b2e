package dev.observer.internal.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;

/** What all wrappers share. A wrapper is equal only to itself, as a pool's are. */
abstract class ForwardingWrapper implements Wrapper {

    private final Wrapper target;

    ForwardingWrapper(Wrapper target) {
        this.target = target;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(this) ? type.cast(this) : target.unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || target.isWrapperFor(type);
    }

    @Override
    public final String toString() {
        return target.toString();
    }
}
