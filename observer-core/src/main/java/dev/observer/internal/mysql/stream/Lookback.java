package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.binlog.BinlogEvent;
import dev.observer.internal.mysql.binlog.BinlogPosition;
import dev.observer.internal.mysql.binlog.Collations;
import dev.observer.internal.mysql.binlog.CommittedEvents;
import dev.observer.internal.mysql.binlog.QueryEvent;
import dev.observer.internal.mysql.binlog.RowsEvent;
import dev.observer.internal.mysql.binlog.TableMap;
import dev.observer.internal.mysql.cascade.Cascades;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the log once more from before an instance's views up to the stored place, for the images that belong to those views.
 * It makes no entries. The tables are known only as of the stored place, so DDL on the way makes the images start anew.
 */
final class Lookback implements CommittedEvents.Receiver {

    private final OwnTables own;
    private final Server server;
    private final Collations collations;
    private final KnownTables known;
    private final Cascades cascades;
    private final BinlogPosition until;
    private final Map<Long, LoggedTable> tables = new HashMap<>();
    private final Map<Long, TableMap> markers = new HashMap<>();
    private boolean done;
    private boolean exact;

    Lookback(
            OwnTables own,
            Server server,
            Collations collations,
            KnownTables known,
            Cascades cascades,
            BinlogPosition until) {
        this.own = own;
        this.server = server;
        this.collations = collations;
        this.known = known;
        this.cascades = cascades;
        this.until = until;
    }

    boolean isDone() {
        return done;
    }

    /** Whether it has ended at the very place. */
    boolean isExact() {
        return exact;
    }

    @Override
    public boolean wants(BinlogEvent tableMap) {
        TableName name = TableMap.name(tableMap);
        return isMarker(name) || cascades.tables().concerns(name);
    }

    private boolean isMarker(TableName name) {
        return name.schema().equals(own.schema()) && name.table().equals("marker");
    }

    @Override
    public boolean wants(QueryEvent statement) {
        return cascades.tables().isNamedIn(statement.sql());
    }

    @Override
    public void leftOut(BinlogEvent tableMap) {}

    @Override
    public void event(BinlogEvent event) throws SQLException {
        if (event.isTableMap()) {
            if (wants(event)) {
                map(event);
            }
            return;
        }
        RowsEvent rows = RowsEvent.of(event);
        if (rows == null) {
            lost("");
            return;
        }
        LoggedTable table = tables.get(TableMap.id(event));
        TableMap marker = markers.get(TableMap.id(event));
        if (table != null) {
            table.read(rows, row -> {}, Cascades.DerivedRows.NONE);
        } else if (marker != null && event.whole()) {
            rows.read(marker, new BitSet(), (before, after) -> {
                if (after != null && after[1] instanceof Long number) {
                    cascades.tables().passMarker(number);
                }
            });
        }
    }

    private void map(BinlogEvent event) {
        TableName name = TableMap.name(event);
        if (isMarker(name)) {
            markers.put(TableMap.id(event), TableMap.of(event, collations, server.isMariadb()));
            return;
        }
        TableMap map = LoggedTable.mapOf(event, collations, server);
        TableDefinition shape = known.get(name);
        boolean altered = map != null && shape != null && !shape.hasColumns(map.declaredColumns());
        tables.put(
                TableMap.id(event),
                new LoggedTable(name, altered ? null : map, List.of(), cascades, server.isMariadb()));
    }

    @Override
    public void statement(QueryEvent statement, long seconds) {
        if (wants(statement)) {
            lost("");
        }
    }

    @Override
    public void lost(String reason) {
        cascades.tables().forgetAll();
    }

    @Override
    public void rollBack() {
        lost("");
    }

    @Override
    public void commit(BinlogPosition position, boolean newFile) {
        tables.clear();
        markers.clear();
        done = until.isReachedAt(position.file(), position.offset());
        exact = done && position.isReachedAt(until.file(), until.offset());
    }
}
