package dev.observer.internal.mysql.driver;

import dev.observer.internal.jdbc.SqlCall;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.Client;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.util.constants.ServerStatus;
import org.springframework.util.ClassUtils;

/** MariaDB's own driver. */
final class MariadbDriver implements JdbcDriver {

    @Override
    public SqlCall<Connection> copier(Connection connection) throws SQLException {
        Configuration settings = client(connection).getContext().getConf().toBuilder()
                .pool(false)
                .connectTimeout(10_000)
                .build();
        return () -> Driver.connect(settings);
    }

    @Override
    public Endpoint endpoint(Connection connection) throws SQLException {
        Client client = client(connection);
        Configuration settings = client.getContext().getConf();
        HostAddress address = client.getHostAddress();
        Tls.Mode mode = switch (Objects.requireNonNullElse(address.sslMode, settings.sslMode())) {
            case DISABLE -> Tls.Mode.DISABLED;
            case TRUST -> Tls.Mode.REQUIRED;
            case VERIFY_CA -> Tls.Mode.VERIFY_CA;
            default -> Tls.Mode.VERIFY_IDENTITY;
        };
        return new Endpoint(
                Objects.toString(address.host, "localhost"),
                address.port,
                Objects.toString(settings.user(), ""),
                Objects.toString(settings.password(), ""),
                new Tls(
                        mode,
                        settings.serverSslCert(),
                        Tls.Store.of(settings.trustStore(), settings.trustStoreType(), settings.trustStorePassword()),
                        Tls.Store.of(settings.keyStore(), settings.keyStoreType(), settings.keyStorePassword())));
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
