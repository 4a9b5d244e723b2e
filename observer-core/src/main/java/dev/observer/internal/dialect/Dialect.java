package dev.observer.internal.dialect;

import dev.observer.internal.config.Settings;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One kind of database. Its class must load without that database's driver. */
public interface Dialect {

    /** Whether a JDBC URL may lead to this kind. */
    boolean recognisesUrl(String url);

    boolean recognises(DatabaseMetaData database) throws SQLException;

    /** Called once, with the first connection of the DataSource. Null where changes cannot be captured. */
    @Nullable
    Capture capture(CaptureContext context, Connection first) throws SQLException;

    /** Why {@link #capture} gives null, as a sentence that says what to do. */
    default String whyNoCapture() {
        return "Observer cannot capture its changes.";
    }

    TableDialect tables(Settings settings, Connection first) throws SQLException;

    /** Null where it cannot be a replica's target. */
    default @Nullable ReplicaDialect replicas() {
        return null;
    }

    /** Null where it cannot be a replica's source. */
    default @Nullable ReplicaSourceDialect replicaSource() {
        return null;
    }

    /** Asked only of a database that has a capture. */
    default QueryDialect queries() {
        throw new UnsupportedOperationException("The database publishes no events.");
    }
}
