package dev.observer.internal.sqlite.catalog;

import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.driver.RawConnection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The databases that the connections of one DataSource reach, each with the schema that listeners know. */
public final class PublishedSchemas {

    private final Map<String, DatabaseFile> files = new ConcurrentHashMap<>();
    private final Map<String, Attachment> known = new ConcurrentHashMap<>();

    public DatabaseFile file(RawConnection sql, String schema, String path) {
        String url = sql.db().getUrl();
        boolean sharedMemory = schema.equals("main") && (url.contains("cache=shared") || url.contains("vfs=memdb"));
        if (path.isEmpty() && !sharedMemory) {
            return new DatabaseFile();
        }
        return files.computeIfAbsent(
                path.isEmpty() ? url : SqlText.fold(schema) + ":" + path, key -> new DatabaseFile());
    }

    /** Only for the transaction whose turn it is to publish. */
    public void publish(Attachment attachment, SqliteCatalog catalog) {
        attachment.file().publish(catalog);
        known.put(attachment.schema(), attachment);
    }

    public Map<Attachment, SqliteCatalog> catalogs() {
        return known.values().stream()
                .collect(Collectors.toMap(
                        Function.identity(),
                        attachment -> Objects.requireNonNull(attachment.file().published())));
    }

    public List<TableName> tables() {
        return Attachment.publishedTables(List.copyOf(known.values()));
    }
}
