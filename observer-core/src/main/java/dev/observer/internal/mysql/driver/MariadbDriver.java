package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.SqlCall;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.Client;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.export.HaMode;
import org.mariadb.jdbc.plugin.Credential;
import org.mariadb.jdbc.plugin.CredentialPlugin;
import org.mariadb.jdbc.util.constants.ServerStatus;
import org.springframework.util.ClassUtils;

/** MariaDB's own driver. */
final class MariadbDriver implements JdbcDriver {

    @Override
    public List<SqlCall<Connection>> copiers(Connection connection) throws SQLException {
        Configuration settings = client(connection).getContext().getConf();
        return settings.addresses().stream()
                .filter(address -> !Boolean.FALSE.equals(address.primary))
                .map(address -> copier(settings, address))
                .toList();
    }

    private static SqlCall<Connection> copier(Configuration settings, HostAddress address) {
        Configuration copy = settings.toBuilder()
                .haMode(HaMode.NONE)
                .addresses(address)
                .transactionReplay(false)
                .pool(false)
                .connectTimeout(10_000)
                .build();
        return () -> Driver.connect(copy);
    }

    @Override
    public Endpoint endpoint(Connection connection) throws SQLException {
        Client client = client(connection);
        return endpoint(client.getContext().getConf(), client.getHostAddress());
    }

    @Override
    public List<Endpoint> endpoints(String url) throws SQLException {
        Configuration settings;
        try {
            settings = Configuration.parse(url);
        } catch (SQLException malformed) {
            return List.of();
        }
        List<Endpoint> endpoints = new ArrayList<>();
        for (HostAddress address : settings == null ? List.<HostAddress>of() : settings.addresses()) {
            endpoints.add(endpoint(settings, address));
        }
        return endpoints;
    }

    private static Endpoint endpoint(Configuration settings, HostAddress address) throws SQLException {
        Tls.Mode mode = switch (Objects.requireNonNullElse(address.sslMode, settings.sslMode())) {
            case DISABLE -> Tls.Mode.DISABLED;
            case TRUST -> Tls.Mode.REQUIRED;
            case VERIFY_CA -> Tls.Mode.VERIFY_CA;
            default -> Tls.Mode.VERIFY_IDENTITY;
        };
        CredentialPlugin plugin = settings.credentialPlugin();
        Credential login = plugin == null
                ? new Credential(settings.user(), settings.password())
                : plugin.initialize(settings, settings.user(), address).get();
        Tls.Store trusted =
                Tls.Store.of(settings.trustStore(), settings.trustStoreType(), settings.trustStorePassword());
        Tls.Store own = Tls.Store.of(settings.keyStore(), settings.keyStoreType(), settings.keyStorePassword());
        if (own != null) {
            own = own.withKeyPassword(settings.keyPassword());
        } else if (settings.fallbackToSystemKeyStore()) {
            own = Tls.Store.ofJvm();
        }
        return new Endpoint(
                Objects.toString(address.host, "localhost"),
                address.port,
                Objects.toString(login.getUser(), ""),
                Objects.toString(login.getPassword(), ""),
                StandardCharsets.UTF_8,
                new Tls(
                        mode,
                        settings.serverSslCert(),
                        trusted,
                        own,
                        settings.serverSslCert() == null && trusted == null));
    }

    @Override
    public boolean isInTransaction(Connection connection) throws SQLException {
        int status = client(connection).getContext().getServerStatus();
        return (status & ServerStatus.IN_TRANSACTION) != 0 || (status & ServerStatus.AUTOCOMMIT) == 0;
    }

    @Override
    public boolean hasWarnings(Connection connection) throws SQLException {
        return client(connection).getContext().getWarning() > 0;
    }

    @Override
    public int streamingFetchSize() {
        return 1;
    }

    @Override
    public DriverZone zone(Connection connection) throws SQLException {
        Context context = client(connection).getContext();
        Configuration settings = context.getConf();
        // Earlier releases of the driver lack these settings.
        if (!ClassUtils.hasMethod(Configuration.class, "preserveInstants") || !settings.preserveInstants()) {
            return new DriverZone(null, true, false);
        }
        boolean pure = ClassUtils.hasMethod(Configuration.class, "pureLocalDateTime") && settings.pureLocalDateTime();
        return new DriverZone(context.getConnectionTimeZone(), true, !pure);
    }

    private static Client client(Connection connection) throws SQLException {
        return connection.unwrap(org.mariadb.jdbc.Connection.class).getClient();
    }
}
