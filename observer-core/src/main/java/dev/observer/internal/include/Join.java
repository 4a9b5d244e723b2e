package dev.observer.internal.include;

import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.schema.TableName;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The {@code columns} of an included table equal the {@code parentColumns} of one that is a step nearer to the root. */
record Join(TableInfo table, List<Column> columns, TableInfo parent, List<Column> parentColumns) {

    static boolean is(TableInfo table, TableName name) {
        return table.naming().ignoresCase()
                ? table.name().table().equalsIgnoreCase(name.table())
                        && table.name().schema().equalsIgnoreCase(name.schema())
                : table.name().equals(name);
    }

    Join reversed() {
        return new Join(parent, parentColumns, table, columns);
    }

    /** As an entry of {@code include} spells it. */
    @Override
    public String toString() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> label(table) + "." + columns.get(i).name() + " = " + label(parent) + "."
                        + parentColumns.get(i).name())
                .collect(Collectors.joining(" AND ", "\"", "\""));
    }

    static String label(TableInfo table) {
        return table.name().schema().equals(table.naming().defaultSchema())
                ? table.name().table()
                : table.name().toString();
    }
}
