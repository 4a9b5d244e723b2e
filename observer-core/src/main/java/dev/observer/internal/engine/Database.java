package dev.observer.internal.engine;

import dev.observer.internal.capture.Capture;
import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.capture.Dialect;
import dev.observer.internal.jdbc.DataSources;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The database behind a DataSource. Which kind it is shows at the first connection, so none is made without need. */
final class Database {

    private static final Log LOG = LogFactory.getLog(Database.class);

    private final CaptureContext context;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean unsupported;
    private volatile @Nullable Capture capture;

    Database(CaptureContext context) {
        this.context = context;
        if (Dialects.rulesOut(context.target())) {
            giveUp("its database");
        }
    }

    boolean isUnsupported() {
        return unsupported;
    }

    /** The capture, if a connection has been made. */
    @Nullable
    Capture known() {
        return capture;
    }

    /** The capture, or null for an unsupported database. It connects if it must. */
    @Nullable
    Capture capture() throws SQLException {
        return capture != null || unsupported
                ? capture
                : DataSources.withConnection(context.target(), this::identify).orElse(null);
    }

    Optional<Capture> identify(Connection connection) throws SQLException {
        if (capture == null && !unsupported) {
            lock.lock();
            try {
                if (capture == null && !unsupported) {
                    DatabaseMetaData metaData = connection.getMetaData();
                    Dialect dialect = Dialects.of(metaData);
                    if (dialect == null) {
                        giveUp(metaData.getDatabaseProductName() + " " + metaData.getDatabaseMajorVersion());
                    } else {
                        capture = dialect.capture(context, connection);
                    }
                }
            } finally {
                lock.unlock();
            }
        }
        return Optional.ofNullable(capture);
    }

    private void giveUp(String product) {
        unsupported = true;
        LOG.warn("DataSource \"" + context.name()
                + "\" is left alone and publishes no events: Observer does not support " + product
                + ", only SQLite and PostgreSQL 14 or later. Set observer.enabled=false to silence this.");
    }
}
