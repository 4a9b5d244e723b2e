package dev.observer.internal.jdbc;

import java.sql.SQLException;

/** A call to the driver. */
@FunctionalInterface
public interface SqlCall<T> {

    T call() throws SQLException;
}
