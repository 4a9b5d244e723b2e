package dev.observer.internal.engine;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.mysql.MysqlDialect;
import dev.observer.internal.postgres.PostgresDialect;
import dev.observer.internal.sqlite.SqliteDialect;
import dev.observer.internal.support.ConfigurationException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;

/** The databases that are known. */
public final class Dialects {

    private static final List<Dialect> ALL = List.of(new SqliteDialect(), new PostgresDialect(), new MysqlDialect());

    /** Drivers that only stand before another, which the rest of the URL names. */
    private static final Pattern PROXY = Pattern.compile("^jdbc:(p6spy|log4jdbc|otel|tracing|tc|aws-wrapper):");

    private Dialects() {}

    /** Whether the DataSource itself shows that its database is none of them. */
    static boolean rulesOut(DataSource source) {
        String url = DataSources.url(source);
        if (url == null) {
            return source instanceof EmbeddedDatabase;
        }
        String plain = PROXY.matcher(url).replaceFirst("jdbc:");
        return plain.startsWith("jdbc:") && ALL.stream().noneMatch(dialect -> dialect.recognisesUrl(plain));
    }

    static void requireTarget(ReplicaSpec replica) {
        if (ALL.stream().noneMatch(dialect -> dialect.replicas() != null && dialect.recognisesUrl(replica.url()))) {
            throw new ConfigurationException(
                    replica.property("url") + " is not the JDBC URL of a SQLite or PostgreSQL database.",
                    "Start it with jdbc:sqlite: or jdbc:postgresql:.");
        }
        try {
            DriverManager.getDriver(replica.url());
        } catch (SQLException noDriver) {
            throw new ConfigurationException(
                    "No JDBC driver accepts " + replica.property("url") + ".",
                    "Correct the URL, or add its database's driver to the application's dependencies.",
                    noDriver);
        }
    }

    static ReplicaDialect replicas(Connection connection) throws SQLException {
        Dialect dialect = of(connection.getMetaData());
        ReplicaDialect replicas = dialect == null ? null : dialect.replicas();
        if (replicas == null) {
            throw new SQLException("the target is neither SQLite nor PostgreSQL 14 or later");
        }
        return replicas;
    }

    static @Nullable Dialect of(DatabaseMetaData database) throws SQLException {
        for (Dialect dialect : ALL) {
            if (dialect.recognises(database)) {
                return dialect;
            }
        }
        return null;
    }
}
