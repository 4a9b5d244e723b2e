package dev.observer.internal.postgres.driver;

import dev.observer.internal.config.PostgresSettings;
import dev.observer.internal.dialect.CaptureContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes connections that can read a replication slot, with the stream's own URL and login or else with the pool's. */
public final class ReplicationConnector {

    /** Nothing is captured meanwhile. */
    private static final Duration RETRY_REFUSED_AFTER = Duration.ofMinutes(1);

    /** The driver prefers what the URL says to what it is told. */
    private static final Pattern OVERRIDDEN = Pattern.compile(
            "(?<=[?&])(user|password|ApplicationName|replication|preferQueryMode|assumeMinServerVersion|autosave|readOnly)=[^&]*&?");

    private final CaptureContext context;
    private final PostgresSettings settings;
    private final String poolUrl;
    private final Login pool;
    private final DriverLogin driver;

    public ReplicationConnector(CaptureContext context, String poolUrl, Login pool) {
        this.context = context;
        this.settings = context.settings().postgres();
        this.poolUrl = poolUrl;
        this.pool = pool;
        this.driver = new DriverLogin(
                OVERRIDDEN
                        .matcher(Objects.requireNonNullElse(settings.url(), poolUrl))
                        .replaceAll(""),
                RETRY_REFUSED_AFTER);
    }

    public String user() {
        return credentials().getProperty("user", pool.user());
    }

    public String applicationName() {
        return context.settings().prefix() + "-stream";
    }

    /** It takes plain SQL too. */
    public Connection connect() throws SQLException {
        Properties properties = credentials();
        properties.setProperty("replication", "database");
        properties.setProperty("preferQueryMode", "simple");
        properties.setProperty("assumeMinServerVersion", "14");
        properties.setProperty("autosave", "never");
        properties.remove("readOnly");
        return driver.connect(pool.user(), properties, applicationName());
    }

    private Properties credentials() {
        Properties properties = Credentials.of(context.target());
        overrideFrom(poolUrl, properties);
        if (settings.url() != null) {
            overrideFrom(settings.url(), properties);
        }
        override(settings.username(), settings.password(), properties);
        return properties;
    }

    private static void overrideFrom(String url, Properties properties) {
        Properties named =
                url.contains("user=") || url.contains("password=") ? org.postgresql.Driver.parseURL(url, null) : null;
        if (named != null) {
            override(named.getProperty("user"), named.getProperty("password"), properties);
        }
    }

    // One user's password is not sent for another.
    private static void override(@Nullable String user, @Nullable String password, Properties properties) {
        Object former = user == null ? null : properties.setProperty("user", user);
        if (password != null) {
            properties.setProperty("password", password);
        } else if (former != null && !former.equals(user)) {
            properties.remove("password");
        }
    }
}
