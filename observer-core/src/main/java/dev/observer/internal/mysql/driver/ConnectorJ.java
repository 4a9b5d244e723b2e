package dev.observer.internal.mysql.driver;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import com.mysql.cj.protocol.ServerSession;
import dev.observer.internal.jdbc.SqlCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** MySQL's own driver. */
final class ConnectorJ implements JdbcDriver {

    @Override
    public SqlCall<Connection> copier(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        HostInfo host = driver.getSession().getHostInfo();
        String url = driver.getURL();
        Properties properties = new Properties();
        host.getHostProperties().forEach((name, value) -> {
            if (value != null) {
                properties.setProperty(name, value);
            }
        });
        properties.setProperty("user", Objects.toString(host.getUser(), ""));
        properties.setProperty("password", Objects.toString(host.getPassword(), ""));
        properties.setProperty("connectTimeout", "10000");
        properties.setProperty("socketTimeout", "10000");
        // A connection that is silently made anew would lack our session's settings and locks.
        properties.setProperty("autoReconnect", "false");
        return () -> new NonRegisteringDriver().connect(url, properties);
    }

    @Override
    public Endpoint endpoint(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        HostInfo host = driver.getSession().getHostInfo();
        PropertySet settings = driver.getPropertySet();
        Function<PropertyKey, @Nullable String> text =
                key -> settings.getProperty(key).getStringValue();
        return new Endpoint(
                host.getHost(),
                host.getPort(),
                Objects.toString(host.getUser(), ""),
                Objects.toString(host.getPassword(), ""),
                new Tls(
                        Tls.Mode.valueOf(settings.getProperty(PropertyKey.sslMode)
                                .getValue()
                                .toString()),
                        null,
                        Tls.Store.of(
                                text.apply(PropertyKey.trustCertificateKeyStoreUrl),
                                text.apply(PropertyKey.trustCertificateKeyStoreType),
                                text.apply(PropertyKey.trustCertificateKeyStorePassword)),
                        Tls.Store.of(
                                text.apply(PropertyKey.clientCertificateKeyStoreUrl),
                                text.apply(PropertyKey.clientCertificateKeyStoreType),
                                text.apply(PropertyKey.clientCertificateKeyStorePassword))));
    }

    @Override
    public boolean isInTransaction(Connection connection) throws SQLException {

        ServerSession session =
                connection.unwrap(JdbcConnection.class).getSession().getServerSession();
        return session.inTransactionOnServer() || !session.isAutocommit();
    }

    @Override
    public boolean hasWarnings(Connection connection) throws SQLException {
        return ((NativeSession) connection.unwrap(JdbcConnection.class).getSession())
                        .getProtocol()
                        .getWarningCount()
                > 0;
    }

    @Override
    public int streamingFetchSize() {
        return Integer.MIN_VALUE;
    }

    @Override
    public DriverZone zone(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        return driver.getPropertySet()
                        .getBooleanProperty(PropertyKey.preserveInstants)
                        .getValue()
                ? new DriverZone(driver.getSession().getServerSession().getSessionTimeZone(), false, false)
                : new DriverZone(null, false, false);
    }
}
