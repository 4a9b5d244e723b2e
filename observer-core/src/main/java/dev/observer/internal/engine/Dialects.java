package dev.observer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.ReplicaSourceDialect;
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

    /**
     * The URLs of other databases, also behind a driver that only stands before another. Any other URL may lead to one
     * of ours, as {@code jdbc:tc:postgis:} does, so its connection is asked.
     */
    private static final Pattern OTHERS = Pattern.compile("jdbc:((p6spy|log4jdbc|otel|tracing|tc|aws-wrapper):)*"
            + "(h2|hsqldb|derby|oracle|sqlserver|jtds|db2|as400|sap|informix-sqli|firebird(sql)?|teradata|redshift"
            + "|snowflake|clickhouse|ch|duckdb|trino|presto|hive2|databricks|cockroach|yugabytedb):");

    private static final Pattern EMBEDDED = Pattern.compile("(?i)(jdbc:([\\w-]+:)?)?(h2|hsql|(apache )?derby)");

    private Dialects() {}

    /** Whether the DataSource itself shows that its database is none of them. */
    static boolean rulesOut(DataSource source) {
        String url = DataSources.url(source);
        return url == null
                ? source instanceof EmbeddedDatabase
                : OTHERS.matcher(url).lookingAt();
    }

    /** Whether it is one of the databases that Spring embeds, by its URL or by the name of its product. */
    static boolean isEmbedded(DataSource source, String product) {
        return source instanceof EmbeddedDatabase
                || EMBEDDED.matcher(product).lookingAt()
                || EMBEDDED.matcher(String.valueOf(DataSources.url(source))).lookingAt();
    }

    static void requireTarget(ReplicaSpec replica) {
        if (ALL.stream().anyMatch(dialect -> dialect.replicas() == null && dialect.recognisesUrl(replica.url()))) {
            throw new ConfigurationException(
                    replica.property("url")
                            + " leads to MySQL or MariaDB, which can be a replica's source, but not its target.",
                    "Push to a SQLite or PostgreSQL database, or write the rows with a durable listener.");
        }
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

    static ReplicaSourceDialect replicaSource(Connection connection) throws SQLException {
        return requireNonNull(requireNonNull(of(connection.getMetaData())).replicaSource());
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
