package dev.observer.internal.sqlite;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.QueryDialect;
import dev.observer.internal.dialect.ReplicaDialect;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.sqlite.driver.SqliteTimes;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** SQLite through the Xerial driver. */
public final class SqliteDialect implements Dialect {

    @Override
    public boolean recognisesUrl(String url) {
        return url.startsWith("jdbc:sqlite:");
    }

    @Override
    public boolean recognises(DatabaseMetaData database) throws SQLException {
        return database.getDatabaseProductName().equals("SQLite");
    }

    @Override
    public Capture capture(CaptureContext context, Connection first) throws SQLException {
        return new SqliteCapture(context, first);
    }

    @Override
    public TableDialect tables(Settings settings, Connection first) throws SQLException {
        return new SqliteTables(settings.timestamps().sqliteFormat(), SqliteTimes.of(first, settings));
    }

    @Override
    public ReplicaDialect replicas() {
        return new SqliteReplicas();
    }

    @Override
    public QueryDialect queries() {
        return new SqliteQueries();
    }
}
