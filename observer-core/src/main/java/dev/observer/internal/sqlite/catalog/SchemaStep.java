package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.schema.TableName;
import java.util.List;

/**
 * A schema that a transaction met or made.
 *
 * @param own whether one statement of this transaction made it; otherwise other clients did, before it began
 * @param state the number of the triggers' state that it belongs to
 * @param mark the rowid of the last log row that precedes it
 * @param filled the new tables that came with rows
 */
public record SchemaStep(
        Attachment attachment, SqliteCatalog catalog, boolean own, int state, long mark, List<TableName> filled) {

    public static SchemaStep found(Attachment attachment, SqliteCatalog catalog) {
        return new SchemaStep(attachment, catalog, false, 0, 0, List.of());
    }
}
