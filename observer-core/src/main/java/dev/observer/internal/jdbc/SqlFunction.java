package dev.observer.internal.jdbc;

import java.sql.SQLException;

/** A call to the driver that takes an argument. */
@FunctionalInterface
public interface SqlFunction<A, T> {

    T apply(A argument) throws SQLException;
}
