package dev.observer.internal.mysql.driver;

import com.mysql.cj.NativeSession;
import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.HostsListView;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.ConnectionImpl;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcPropertySetImpl;
import com.mysql.cj.jdbc.ha.MultiHostMySQLConnection;
import com.mysql.cj.protocol.ServerSession;
import dev.observer.internal.jdbc.SqlCall;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/** MySQL's own driver. */
final class ConnectorJ implements JdbcDriver {

    /** Settings that would cut our results short, change their values, or make a connection anew without its session. */
    private static final Set<String> DROPPED = Set.of(
            "maxRows",
            "autoReconnect",
            "autoReconnectForPools",
            "blobsAreStrings",
            "functionsNeverReturnBlobs",
            "padCharsWithSpace",
            "characterEncoding",
            "characterSetResults",
            "connectionCollation",
            "maxAllowedPacket");

    @Override
    public List<SqlCall<Connection>> copiers(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        String passwordEncoding = passwordEncoding(driver);
        return sources(driver).stream()
                .map(host -> copier(host, passwordEncoding))
                .toList();
    }

    // The URL that a replication connection shows is one that the driver has made up, and names no host.
    private static List<HostInfo> sources(JdbcConnection driver) throws SQLException {
        // A pool stops at the driver's own proxy.
        return driver.unwrap(JdbcConnection.class) instanceof MultiHostMySQLConnection hosts
                        && new DirectFieldAccessor(hosts).getPropertyValue("thisAsProxy.connectionUrl")
                                instanceof ConnectionUrl url
                ? url.getHostsList(HostsListView.SOURCES)
                : List.of(driver.getSession().getHostInfo());
    }

    private static SqlCall<Connection> copier(HostInfo host, String passwordEncoding) {
        Map<String, String> properties = new HashMap<>(host.getHostProperties());
        properties.keySet().removeAll(DROPPED);
        properties.put("passwordCharacterEncoding", passwordEncoding);
        properties.put("connectTimeout", "10000");
        properties.put("socketTimeout", "10000");
        HostInfo copy =
                new HostInfo(host, host.getHost(), host.getPort(), host.getUser(), host.getPassword(), properties);
        return () -> ConnectionImpl.getInstance(copy);
    }

    private static String passwordEncoding(JdbcConnection driver) {
        return driver.getSession().getServerSession().getCharsetSettings().getPasswordCharacterEncoding();
    }

    @Override
    public Endpoint endpoint(Connection connection) throws SQLException {
        JdbcConnection driver = connection.unwrap(JdbcConnection.class);
        return endpoint(
                driver.getSession().getHostInfo(), driver.getPropertySet(), Charset.forName(passwordEncoding(driver)));
    }

    @Override
    public List<Endpoint> endpoints(String url) {
        try {
            return ConnectionUrl.getConnectionUrlInstance(url, null).getHostsList().stream()
                    .map(host -> {
                        PropertySet settings = new JdbcPropertySetImpl();
                        settings.initializeProperties(host.exposeAsProperties());
                        return endpoint(host, settings, StandardCharsets.UTF_8);
                    })
                    .toList();
        } catch (CJException malformed) {
            return List.of();
        }
    }

    private static Endpoint endpoint(HostInfo host, PropertySet settings, Charset passwordCharset) {
        Function<PropertyKey, @Nullable String> text =
                key -> settings.getProperty(key).getStringValue();
        Tls.Store own = Tls.Store.of(
                text.apply(PropertyKey.clientCertificateKeyStoreUrl),
                text.apply(PropertyKey.clientCertificateKeyStoreType),
                text.apply(PropertyKey.clientCertificateKeyStorePassword));
        return new Endpoint(
                host.getHost(),
                host.getPort(),
                Objects.toString(host.getUser(), ""),
                Objects.toString(host.getPassword(), ""),
                passwordCharset,
                new Tls(
                        Tls.Mode.valueOf(settings.getProperty(PropertyKey.sslMode)
                                .getValue()
                                .toString()),
                        null,
                        Tls.Store.of(
                                text.apply(PropertyKey.trustCertificateKeyStoreUrl),
                                text.apply(PropertyKey.trustCertificateKeyStoreType),
                                text.apply(PropertyKey.trustCertificateKeyStorePassword)),
                        own == null
                                        && settings.getBooleanProperty(PropertyKey.fallbackToSystemKeyStore)
                                                .getValue()
                                ? Tls.Store.ofJvm()
                                : own,
                        false));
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
