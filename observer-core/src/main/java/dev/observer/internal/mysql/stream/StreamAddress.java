package dev.observer.internal.mysql.stream;

import dev.observer.internal.config.MysqlSettings;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.mysql.binlog.BinlogConnection;
import dev.observer.internal.mysql.driver.Endpoint;
import dev.observer.internal.mysql.driver.JdbcDriver;
import dev.observer.internal.support.ConfigurationException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/** Where the binary log is read, and as whom. Whatever {@code observer.mysql.replication} leaves out is the pool's. */
record StreamAddress(JdbcDriver driver, MysqlSettings settings) {

    private static final String URL = "observer.mysql.replication.url";
    private static final Pattern TLS_MODE =
            Pattern.compile("(?i)[?&(,]\\s*(ssl-?mode|useSsl|requireSsl|verifyServerCertificate)\\s*=");

    /** It leads to the server that this connection has reached. */
    Endpoint beside(Connection connection) throws SQLException {
        Endpoint pool = driver.endpoint(connection);
        String url = Objects.toString(settings.url(), "").strip();
        if (url.isEmpty()) {
            return withOwnLogin(pool);
        }
        ConfigurationException refusal = new ConfigurationException(
                URL + " is not a URL that the pool's JDBC driver accepts.",
                "Write it as the pool's is written, with the host and port of the server itself.");
        for (Endpoint named : driver.endpoints(url)) {
            Endpoint endpoint =
                    withOwnLogin(completed(TLS_MODE.matcher(url).find() ? named : named.with(pool.tls()), pool));
            try {
                if (isSameServer(endpoint, connection)) {
                    return endpoint;
                }
                refusal = new ConfigurationException(
                        URL + " leads to another server than the pool does.", "Set it to the primary.");
            } catch (IOException failure) {
                refusal = refused(endpoint, failure);
            }
        }
        throw refusal;
    }

    // One user's password is not sent for another.
    private static Endpoint completed(Endpoint named, Endpoint pool) {
        String user = named.user().isEmpty() ? pool.user() : named.user();
        return named.as(
                user, named.password().isEmpty() && user.equals(pool.user()) ? pool.password() : named.password());
    }

    private Endpoint withOwnLogin(Endpoint endpoint) {
        String user = StringUtils.hasText(settings.username()) ? settings.username() : endpoint.user();
        return endpoint.as(
                user,
                StringUtils.hasLength(settings.password())
                        ? settings.password()
                        : user.equals(endpoint.user()) ? endpoint.password() : "");
    }

    // By a lock, since two MariaDB servers may well have the same server_id.
    private static boolean isSameServer(Endpoint endpoint, Connection connection) throws IOException, SQLException {
        String lock = "'" + UUID.randomUUID() + "'";
        Fragment.of("SELECT get_lock(", lock, ", 0)").query(connection, row -> true);
        try (BinlogConnection binlog = new BinlogConnection()) {
            binlog.logIn(endpoint);
            boolean same = binlog.query("SELECT is_free_lock(" + lock + ")").equals(List.of("0"));
            binlog.quit();
            return same;
        } finally {
            Fragment.of("SELECT release_lock(", lock, ")").query(connection, row -> true);
        }
    }

    static ConfigurationException refused(Endpoint endpoint, IOException failure) {
        return new ConfigurationException(
                "Could not log in as " + endpoint + " to read the binary log: " + failure.getMessage() + ".",
                "It needs TCP to the server itself, and a login with caching_sha2_password or mysql_native_password. "
                        + URL + ", .username and .password can name those for this alone.",
                failure);
    }
}
