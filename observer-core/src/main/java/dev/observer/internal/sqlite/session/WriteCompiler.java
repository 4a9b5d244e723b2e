package dev.observer.internal.sqlite.session;

import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.driver.KeptStatements;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Compiles one connection's writes, or takes them from the {@link KeptStatements}.
 *
 * <p>SQLite compiles an outdated program again when it runs, so a kept one is never wrong. But the application is owed
 * the error, and the columns, that preparing it anew would give. So none is kept across a change of schema or settings.
 */
final class WriteCompiler {

    private final KeptStatements kept;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final WritePreparer preparer;
    private @Nullable SqliteCatalog keptFor;
    private int keptIn;

    WriteCompiler(RawConnection sql, ConnectionCatalog databases, TriggerInstaller installer, WritePreparer preparer) {
        this.kept = new KeptStatements(sql);
        this.databases = databases;
        this.installer = installer;
        this.preparer = preparer;
    }

    @SuppressWarnings("ReferenceEquality")
    PreparedStatement compile(
            SqlStatement statement, String text, Connection pooled, SqlFunction<String, PreparedStatement> call)
            throws SQLException {
        preparer.expectReplace(statement);
        if (statement.kind() != SqlStatement.Kind.WRITE || !installer.isSettled() || !databases.hasOnlyMain()) {
            return preparer.compile(() -> call.apply(text));
        }
        SqliteCatalog schema = databases.main().file().published();
        if (schema != keptFor || installer.state() != keptIn) {
            kept.clear();
            keptFor = schema;
            keptIn = installer.state();
        }
        return preparer.compile(() -> kept.prepare(text, pooled, call));
    }

    /** The connection's settings may have changed. */
    void forget() throws SQLException {
        kept.clear();
    }
}
