package dev.observer.internal.postgres.session;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Predicate;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PreferQueryMode;

/** What the driver knows of a connection without asking the server. A closed one gets the defaults, and fails later. */
final class DriverSettings {

    private DriverSettings() {}

    static boolean sendsSimpleQueries(Connection connection) {
        return has(connection, driver -> driver.getPreferQueryMode().compareTo(PreferQueryMode.EXTENDED) < 0);
    }

    /** Whether standard_conforming_strings is off. */
    static boolean backslashesEscape(Connection connection) {
        return has(connection, driver -> !driver.getStandardConformingStrings());
    }

    private static boolean has(Connection connection, Predicate<BaseConnection> setting) {
        try {
            return setting.test(connection.unwrap(BaseConnection.class));
        } catch (SQLException closed) {
            return false;
        }
    }
}
