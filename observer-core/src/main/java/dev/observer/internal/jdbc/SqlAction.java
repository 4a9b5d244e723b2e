package dev.observer.internal.jdbc;

import java.sql.SQLException;

/** A call to the driver that has no result. */
@FunctionalInterface
public interface SqlAction {
    void run() throws SQLException;

    default SqlCall<Boolean> asCall() {
        return () -> {
            run();
            return true;
        };
    }
}
