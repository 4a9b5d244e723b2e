package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A database as one connection sees it: {@code main}, or one that is attached.
 *
 * @param id unique in the process, and part of our triggers' names
 */
public record Attachment(int id, String schema, String path, DatabaseFile file) {

    private static final AtomicInteger MADE = new AtomicInteger();

    public Attachment(String schema, String path, DatabaseFile file) {
        this(MADE.incrementAndGet(), schema, path, file);
    }

    public TableName name(Table table) {
        return new TableName(schema, table.name());
    }

    public boolean isMain() {
        return schema.equals("main");
    }

    /** The tables of these attachments that listeners know. */
    static List<TableName> publishedTables(List<Attachment> attachments) {
        List<TableName> tables = new ArrayList<>();
        for (Attachment attachment : attachments) {
            SqliteCatalog catalog = attachment.file().published();
            if (catalog != null) {
                catalog.tables().values().forEach(table -> tables.add(attachment.name(table)));
            }
        }
        return tables;
    }
}
