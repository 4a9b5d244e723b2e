package dev.observer.internal.postgres.driver;

import dev.observer.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Logs in through the driver. Failed logins fill the server's log and may lock the account, so a refused one is not repeated soon. */
final class DriverLogin {

    private final String url;
    private final Duration retryRefusedAfter;
    private volatile @Nullable Refusal refusal;

    private record Refusal(Properties credentials, SQLException failure, Deadline until) {}

    DriverLogin(String url, Duration retryRefusedAfter) {
        this.url = url;
        this.retryRefusedAfter = retryRefusedAfter;
    }

    /** {@code user} is for credentials that name none. */
    Connection connect(String user, Properties credentials, String applicationName) throws SQLException {
        Refusal last = refusal;
        if (last != null
                && last.credentials().equals(credentials)
                && !last.until().hasPassed()) {
            throw last.failure();
        }
        Properties properties = new Properties();
        properties.setProperty("loginTimeout", "10");
        properties.setProperty("user", user);
        properties.putAll(credentials);
        properties.setProperty("ApplicationName", applicationName);
        try {
            Connection connection = new org.postgresql.Driver().connect(url, properties);
            if (connection == null) {
                throw new SQLException("the URL is not one of the PostgreSQL driver's");
            }
            return connection;
        } catch (SQLException failure) {
            if (Queries.isState(failure, "28P01")) {
                refusal = new Refusal(credentials, failure, Deadline.after(retryRefusedAfter));
            }
            throw failure;
        }
    }
}
