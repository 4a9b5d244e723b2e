package dev.observer.internal.postgres;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TableDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** PostgreSQL 14 and later, through its JDBC driver. */
public final class PostgresDialect implements Dialect {

    @Override
    public boolean recognisesUrl(String url) {
        return url.startsWith("jdbc:postgresql:");
    }

    @Override
    public boolean recognises(DatabaseMetaData database) throws SQLException {
        return database.getDatabaseProductName().equals("PostgreSQL") && database.getDatabaseMajorVersion() >= 14;
    }

    @Override
    public Capture capture(CaptureContext context, Connection first) throws SQLException {
        return new PostgresCapture(context, first.getMetaData().getURL());
    }

    @Override
    public TableDialect tables(Settings settings, Connection first) {
        return new PostgresTables();
    }

    @Override
    public ReplicaDialect replicas() {
        return new PostgresReplicas();
    }

    @Override
    public QueryDialect queries() {
        return new PostgresQueries();
    }
}
