package dev.observer.internal.sqlite.durable;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The stored form of the schema that the log has told of, which any process compares the present one with. */
final class StoredCatalog {
    private StoredCatalog() {}

    static byte[] encode(SqliteCatalog catalog) {
        return Fields.encode(List.of(
                catalog.version(),
                List.copyOf(catalog.definitions()),
                catalog.tables().values().stream()
                        .map(table -> List.of(
                                table.name(),
                                table.sql(),
                                table.rootPage(),
                                table.entry(),
                                table.hasRowId(),
                                table.columns().stream()
                                        .map(column -> List.of(
                                                column.name(),
                                                column.type(),
                                                column.notNull(),
                                                column.defaultSql(),
                                                (long) column.keyPosition(),
                                                column.generated()))
                                        .toList()))
                        .toList()));
    }

    /** Damaged bytes give a RuntimeException. */
    static SqliteCatalog decode(byte[] bytes) {
        Fields stored = Fields.decode(bytes);
        Map<String, Table> tables = new LinkedHashMap<>();
        for (Fields table : stored.nested(2)) {
            List<Table.Column> columns = table.nested(5).stream()
                    .map(column -> new Table.Column(
                            column.text(0),
                            column.text(1),
                            column.flag(2),
                            column.text(3),
                            (int) column.number(4),
                            column.flag(5)))
                    .toList();
            tables.put(
                    SqlText.fold(table.text(0)),
                    new Table(table.text(0), table.text(1), table.number(2), table.number(3), columns, table.flag(4)));
        }
        return new SqliteCatalog(
                stored.number(0), tables, Map.of(), List.of(), Set.copyOf(stored.list(1, String.class)), true);
    }
}
