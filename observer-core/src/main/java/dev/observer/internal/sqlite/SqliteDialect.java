package dev.observer.internal.sqlite;

import dev.observer.internal.capture.Capture;
import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.capture.Dialect;
import dev.observer.internal.config.Settings;
import dev.observer.internal.replica.ReplicaDialect;
import dev.observer.internal.sql.Syntax;
import dev.observer.internal.table.TableDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Set;

/** SQLite through the Xerial driver. */
public final class SqliteDialect implements Dialect {

    static final Set<Syntax> SYNTAX =
            Set.of(Syntax.BRACKET_NAMES, Syntax.BACKTICK_NAMES, Syntax.TRIGGER_BODIES, Syntax.INDEXED_PARAMETERS);
    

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
}
