package dev.observer.internal.sqlite.change;

import dev.observer.internal.entry.Fields;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Keeps what is known of a database's excluded columns in a file beside it. The database itself will not do: it may have
 * to stay as the application made it, and Flyway refuses a first migration where there is any table.
 */
final class ExclusionFile {

    private static final Log LOG = LogFactory.getLog(ExclusionFile.class);

    private final String name;

    /** The path is empty for a database in memory. */
    ExclusionFile(String path, String prefix) {
        this.name = path.isEmpty() ? "" : path + "-" + prefix + ".columns";
    }

    /** As much of a table as tells what has become of it. {@code entry} is its rowid in {@code sqlite_master}. */
    record Outline(String name, long rootPage, long entry, List<String> columns) {

        static List<Outline> of(SqliteCatalog catalog) {
            return catalog.tables().values().stream()
                    .map(table -> new Outline(table.name(), table.rootPage(), table.entry(), table.columnNames()))
                    .toList();
        }
    }

    /**
     * @param entries those of {@code exclude-columns} that have ever matched
     * @param successors by their tables' names in lower case, the excluded columns that their entries do not name
     * @param schema the last committed one that they have been followed to
     */
    record Content(Set<String> entries, Map<String, Set<ExcludedColumn>> successors, List<Outline> schema) {

        static final Content NONE = new Content(Set.of(), Map.of(), List.of());
    }

    Content read() {
        if (name.isEmpty() || !Files.exists(Path.of(name))) {
            return Content.NONE;
        }
        try {
            Fields fields = Fields.decode(Files.readAllBytes(Path.of(name)));
            return new Content(
                    Set.copyOf(fields.list(0, String.class)),
                    fields.nested(1).stream()
                            .collect(Collectors.groupingBy(
                                    one -> one.text(0),
                                    Collectors.mapping(
                                            one -> new ExcludedColumn(one.text(1), one.text(2)), Collectors.toSet()))),
                    fields.nested(2).stream()
                            .map(table -> new Outline(
                                    table.text(0), table.number(1), table.number(2), table.list(3, String.class)))
                            .toList());
        } catch (IOException | RuntimeException damaged) {
            LOG.error("Could not read " + name + ", so excluded columns that were renamed may not be known."
                    + " Give their present names in exclude-columns: " + damaged);
            return Content.NONE;
        }
    }

    void write(Content content) {
        if (name.isEmpty()) {
            return;
        }
        Path draft = Path.of(name + "." + UUID.randomUUID());
        try {
            try (FileOutputStream out = new FileOutputStream(draft.toFile())) {
                out.write(encode(content));
                out.getFD().sync();
            }
            Files.move(draft, Path.of(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            LOG.warn("Could not write " + name + ", so an excluded column that is renamed will not be known after a"
                    + " restart. Make the database's folder writable, or keep exclude-columns up to date: " + failure);
            draft.toFile().delete();
        }
    }

    private static byte[] encode(Content content) {
        return Fields.encode(List.of(
                List.copyOf(content.entries()),
                content.successors().entrySet().stream()
                        .flatMap(table -> table.getValue().stream()
                                .map(one -> List.of(table.getKey(), one.column(), one.entry())))
                        .toList(),
                content.schema().stream()
                        .map(table -> List.of(table.name(), table.rootPage(), table.entry(), table.columns()))
                        .toList()));
    }
}
