package dev.observer.internal.postgres;

import dev.observer.internal.capture.Capture;
import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.capture.Dialect;
import dev.observer.internal.config.Settings;
import dev.observer.internal.query.QueryDialect;
import dev.observer.internal.replica.ReplicaDialect;
import dev.observer.internal.sql.Syntax;
import dev.observer.internal.table.TableDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Set;

/** PostgreSQL 14 and later, through its JDBC driver. */
public final class PostgresDialect implements Dialect {

    static final Set<Syntax> SYNTAX =
            Set.of(Syntax.DOLLAR_AND_ESCAPE_STRINGS, Syntax.NESTED_COMMENTS, Syntax.ATOMIC_BODIES);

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
