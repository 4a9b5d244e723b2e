package dev.observer.internal.postgres.log;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.postgres.driver.DedicatedConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.store.Snapshots;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Takes each snapshot on a connection of the pool, since it may be long. */
public final class PostgresSnapshots implements Snapshots {

    private final DataSource pool;
    private final String prefix;
    private final DedicatedConnection dedicated;
    private final ChangeLog log;
    private final SqlAction checkSchema;

    public PostgresSnapshots(
            DataSource pool, String prefix, DedicatedConnection dedicated, ChangeLog log, SqlAction checkSchema) {
        this.pool = pool;
        this.prefix = prefix;
        this.dedicated = dedicated;
        this.log = log;
        this.checkSchema = checkSchema;
    }

    @Override
    public List<Layout> layouts(Selection selection) throws SQLException {
        return dedicated.call(queries -> new SnapshotReader(queries, selection, log.naming()).layouts());
    }

    @Override
    public Bookmark read(List<TableName> tables, Selection selection, BiConsumer<Layout, @Nullable Object[]> rows)
            throws SQLException {
        checkSchema.run();
        LogPosition before = log.head();
        return new Bookmark(
                before,
                DataSources.withConnection(
                        pool,
                        connection -> Queries.on(
                                connection,
                                prefix,
                                queries -> new SnapshotReader(queries, selection, log.naming()).read(tables, rows))));
    }
}
