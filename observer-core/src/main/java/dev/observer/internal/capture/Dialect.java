package dev.observer.internal.capture;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** One kind of database. Its class must load without that database's driver. */
public interface Dialect {

    /** Whether a JDBC URL may lead to this kind. */
    boolean recognisesUrl(String url);

    boolean recognises(DatabaseMetaData database) throws SQLException;

    /** Called once, with the first connection of the DataSource. */
    Capture capture(CaptureContext context, Connection first) throws SQLException;
}
