package dev.observer.internal.durable;

import dev.observer.internal.jdbc.DataSources;
import java.sql.SQLException;
import org.springframework.core.NestedExceptionUtils;

/** The database failed, and not a listener. The consumer backs off, and no attempt is counted. Its message holds no row data. */
public final class DatabaseUnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public DatabaseUnavailableException(String doing, Throwable cause) {
        super(
                "could not " + doing + ": "
                        + (NestedExceptionUtils.getMostSpecificCause(cause) instanceof SQLException sql
                                ? DataSources.describe(sql)
                                : cause.getClass().getName()),
                cause);
    }
}
