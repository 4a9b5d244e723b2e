package dev.observer.internal.state;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * The step of a migration that SQL cannot take, for all databases. It runs after the scripts and in one transaction with the
 * writing of the format. It has only the application's grants, and must bear rows that it has converted already.
 */
final class RowConversion {

    private RowConversion() {}

    static void run(Connection connection, OwnSchema schema) throws SQLException {
        new ConsumerConversion(connection, new StateSql(schema)).run();
    }
}
