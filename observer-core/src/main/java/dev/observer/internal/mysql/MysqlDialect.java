package dev.observer.internal.mysql;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.dialect.ReplicaSourceDialect;
import dev.observer.internal.dialect.TableDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** MySQL and MariaDB. The repository helper works on any release; capture needs a recent one, and the binlog client. */
public final class MysqlDialect implements Dialect {

    private static final String CLIENT = "com.github.shyiko.mysql.binlog.network.Authenticator";
    private static final Pattern VERSION = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)");

    @Override
    public boolean recognisesUrl(String url) {
        return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:");
    }

    @Override
    public boolean recognises(DatabaseMetaData database) throws SQLException {
        return Set.of("MySQL", "MariaDB").contains(database.getDatabaseProductName());
    }

    @Override
    public @Nullable Capture capture(CaptureContext context, Connection first) throws SQLException {
        return hasClient() && isRecent(first.getMetaData()) ? new MysqlCapture(context) : null;
    }

    private static boolean hasClient() {
        return ClassUtils.isPresent(CLIENT, MysqlDialect.class.getClassLoader());
    }

    // MySQL's driver calls either server MySQL, and may show the 5.5.5 that MariaDB puts first for old clients.
    private static boolean isRecent(DatabaseMetaData database) throws SQLException {
        String text = database.getDatabaseProductVersion();
        Matcher version = VERSION.matcher(text);
        return version.lookingAt()
                && Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2))
                        >= (text.contains("MariaDB") ? 1011 : 804);
    }

    @Override
    public String whyNoCapture() {
        return hasClient()
                ? "Capture needs MySQL 8.4 or later, or MariaDB 10.11 or later."
                : "Capture on MySQL and MariaDB needs the dependency io.debezium:mysql-binlog-connector-java.";
    }

    @Override
    public ReplicaSourceDialect replicaSource() {
        return new MysqlReplicaSource();
    }

    @Override
    public QueryDialect queries() {
        return new MysqlQueries();
    }

    @Override
    public TableDialect tables(Settings settings, Connection first) {
        return new MysqlTables();
    }
}
