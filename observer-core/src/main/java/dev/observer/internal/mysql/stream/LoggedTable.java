package dev.observer.internal.mysql.stream;

import dev.observer.internal.mysql.binlog.BinlogEvent;
import dev.observer.internal.mysql.binlog.Collations;
import dev.observer.internal.mysql.binlog.RowImages;
import dev.observer.internal.mysql.binlog.RowsEvent;
import dev.observer.internal.mysql.binlog.TableMap;
import dev.observer.internal.mysql.cascade.Cascades;
import dev.observer.internal.mysql.cascade.ChildTables;
import dev.observer.internal.mysql.catalog.TableDefinition;
import dev.observer.internal.mysql.driver.Server;
import dev.observer.internal.schema.TableName;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows that follow one table map, and takes them through the foreign keys that refer to the table. */
final class LoggedTable {

    private final TableName name;
    private final @Nullable TableMap map;
    private final List<String> columns;
    private final List<String> key;
    private final int[] declared;
    private final BitSet needed = new BitSet();
    private final Cascades cascades;
    private final boolean concernsKeys;
    private final boolean onCycle;
    private final boolean mariadb;

    /**
     * @param map null if its rows cannot be read
     * @param wanted the columns that the caller needs
     */
    LoggedTable(TableName name, @Nullable TableMap map, List<String> wanted, Cascades cascades, boolean mariadb) {
        this.name = name;
        this.map = map;
        this.cascades = cascades;
        this.mariadb = mariadb;
        List<String> logged = map == null ? List.of() : map.columns();
        this.columns = map == null ? List.of() : map.declaredColumns();
        this.key = map != null && columns.containsAll(map.key()) ? map.key() : List.of();
        this.declared = columns.stream().mapToInt(logged::indexOf).toArray();
        ChildTables children = cascades.tables();
        this.concernsKeys = children.concerns(name);
        this.onCycle = children.isOnCycle(name);
        Stream.concat(
                        (children.needsImagesOf(name) ? columns : wanted).stream(),
                        children.reach().from(name).stream().flatMap(link -> link.key().parentColumns().stream()))
                .mapToInt(column -> TableDefinition.indexOf(logged, column))
                .filter(position -> position >= 0)
                .forEach(needed::set);
    }

    /** Each row goes to {@code rows} before those that it cascades to. False if they cannot be read. */
    boolean read(RowsEvent event, Consumer<RowImages> rows, Cascades.DerivedRows derived) throws SQLException {
        List<RowImages> images = map == null ? null : RowImages.read(event, map, declared, needed);
        boolean logged = !mariadb && event.logsCascades();
        boolean hidden = !logged && event.checksForeignKeys();
        if (images == null) {
            cascades.unreadable(name, event.operation(), hidden, derived);
            return false;
        }
        if (!concernsKeys) {
            images.forEach(rows);
            return true;
        }
        if (hidden) {
            cascades.begin(name, columns, images);
        }
        for (RowImages image : images) {
            RowImages row = logged && onCycle ? cascades.cycles().correct(name, columns, key, image) : image;
            if (row != null) {
                rows.accept(row);
                cascades.written(name, columns, key, row, hidden, derived);
            }
        }
        cascades.end();
        return true;
    }

    /** Null if its rows cannot be read. */
    static @Nullable TableMap mapOf(BinlogEvent event, Collations collations, Server server) {
        try {
            TableMap map = TableMap.of(event, collations, server.isMariadb());
            return map.columns().isEmpty() ? null : map;
        } catch (RuntimeException unreadable) {
            return null;
        }
    }
}
