package dev.observer.internal.postgres.log;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.SqlAction;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.log.ChangeLog;
import dev.observer.internal.postgres.driver.PostgresConnection;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.PostgresClaim;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Claim;
import dev.observer.internal.state.Snapshots;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.sql.DataSource;

/** Takes each snapshot on a connection of the pool, since it may be long. */
public final class PostgresSnapshots implements Snapshots {

    private static final String EXCLUDED = """
            SELECT (w.facts).schema_name, (w.facts).table_name, attname
            FROM @schema@.watched w JOIN pg_catalog.pg_attribute a ON attrelid = w.relation
            WHERE (w.facts).allowed IS NOT NULL AND attnum <> ALL ((w.facts).allowed) AND attgenerated <> 'v'
              AND attnum || ':' || atttypid || ':' || attname = ANY ((w.facts).columns)
              AND NOT EXISTS (SELECT FROM @schema@.secret s
                              WHERE s.relation = w.relation AND s.attnum = a.attnum AND pattern = ANY (?))""";

    /** Under the names that the layouts have, which may be older than the catalog's. */
    private static final String FOLLOWED = """
            SELECT (w.facts).schema_name, (w.facts).table_name, regexp_replace(c, '^[0-9]+:[0-9]+:', '')
            FROM @schema@.secret s JOIN @schema@.watched w USING (relation), unnest((w.facts).columns) c
            WHERE pattern = ANY (?) AND split_part(c, ':', 1) = attnum::text""";

    private final DataSource pool;
    private final String prefix;
    private final PostgresConnection dedicated;
    private final ChangeLog log;
    private final SqlAction checkSchema;

    public PostgresSnapshots(
            DataSource pool, String prefix, PostgresConnection dedicated, ChangeLog log, SqlAction checkSchema) {
        this.pool = pool;
        this.prefix = prefix;
        this.dedicated = dedicated;
        this.log = log;
        this.checkSchema = checkSchema;
    }

    @Override
    public void checkSchema() throws SQLException {
        checkSchema.run();
    }

    @Override
    public List<Layout> layouts(Selection selection) throws SQLException {
        return dedicated.call(queries -> new SnapshotReader(queries, selection, log.naming()).layouts());
    }

    @Override
    public Map<TableName, List<String>> excludedByOthers(Selection own) throws SQLException {
        Object patterns = PostgresClaim.of(Claim.of(own), log.naming(), Duration.ZERO).stream()
                .flatMap(claim -> claim.hide().stream())
                .toArray(String[]::new);
        return dedicated
                .call(queries -> queries.query(
                        EXCLUDED,
                        row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                        patterns))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    @Override
    public Map<TableName, Set<ExcludedColumn>> columnsOf(List<ColumnPattern> entries) throws SQLException {
        Map<TableName, Set<ExcludedColumn>> columns = new HashMap<>();
        for (ColumnPattern entry : entries) {
            Object patterns = PostgresClaim.patterns(entry, log.naming()).toArray(String[]::new);
            dedicated
                    .call(queries -> queries.query(
                            FOLLOWED,
                            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                            patterns))
                    .forEach(found -> columns.computeIfAbsent(found.getKey(), table -> new HashSet<>())
                            .add(new ExcludedColumn(found.getValue(), entry.toString())));
        }
        return columns;
    }

    @Override
    public Bookmark read(List<TableName> tables, Selection selection, Reader reader) throws SQLException {
        checkSchema.run();
        LogPosition before = log.head();
        return new Bookmark(
                before,
                DataSources.withConnection(
                        pool,
                        connection -> Queries.on(
                                connection,
                                prefix,
                                queries -> new SnapshotReader(queries, selection, log.naming())
                                        .read(tables, dedicated, reader))));
    }
}
