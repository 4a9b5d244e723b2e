package dev.observer.internal.mysql;

import dev.observer.internal.config.Settings;
import dev.observer.internal.dialect.Capture;
import dev.observer.internal.dialect.CaptureContext;
import dev.observer.internal.dialect.Dialect;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. Nothing is captured, but the wrapper still sees DDL, for the repository helper's sake. */
public final class MysqlDialect implements Dialect {

    static final Set<Syntax> SYNTAX = Set.of(Syntax.BACKTICK_NAMES, Syntax.BACKSLASH_ESCAPES, Syntax.HASH_COMMENTS);

    @Override
    public boolean recognisesUrl(String url) {
        return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:");
    }

    @Override
    public boolean recognises(DatabaseMetaData database) throws SQLException {
        return Set.of("MySQL", "MariaDB").contains(database.getDatabaseProductName());
    }

    @Override
    public @Nullable Capture capture(CaptureContext context, Connection first) {
        return null;
    }

    @Override
    public TableDialect tables(Settings settings, Connection first) {
        return new MysqlTables();
    }
}
