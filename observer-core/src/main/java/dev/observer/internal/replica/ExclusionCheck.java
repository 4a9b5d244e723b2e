package dev.observer.internal.replica;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Storage;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.DigestUtils;
import org.springframework.util.StringUtils;

/**
 * Pauses a replica where an entry of its {@code exclude-columns} has never matched, and is nearly the name of a column that
 * would be copied. An entry may also be for a column that is yet to come, so missing alone gets only a warning.
 */
final class ExclusionCheck {

    private static final Log LOG = LogFactory.getLog(ExclusionCheck.class);

    /** It starts the note, and digests of the entries that have ever matched follow. */
    private static final String MATCHED = "matched";

    private final ReplicaSpec spec;
    private final Storage storage;
    private final Naming naming;
    private final String consumer;
    private final Set<ColumnPattern> warned = new HashSet<>();

    ExclusionCheck(ReplicaSpec spec, Storage storage) {
        this.spec = spec;
        this.storage = storage;
        this.naming = storage.log().naming();
        this.consumer = spec.consumer().name();
    }

    private record Column(TableName table, String name) {

        @Override
        public String toString() {
            return table + "." + name;
        }
    }

    /**
     * @param withheld what the entries stand for now
     * @param writers those of the tables as they would be copied
     */
    void requireNoLeak(Map<TableName, Set<ExcludedColumn>> withheld, List<TableWriter> writers) throws SQLException {
        if (spec.excludedColumns().isEmpty()) {
            return;
        }
        List<Column> copied = writers.stream()
                .flatMap(writer ->
                        columns(writer.source(), writer.mapping().layout().columns()))
                .toList();
        String note = storage.consumers()
                .note(consumer, ConsumerTable.Note.MATCHED_EXCLUSIONS)
                .orElse(MATCHED);
        Set<String> before = digestsIn(note);
        Set<String> now = new TreeSet<>(note.startsWith(MATCHED) ? before : Set.of());
        for (ColumnPattern entry : spec.excludedColumns()) {
            Set<TableName> tables = withheld.entrySet().stream()
                    .filter(table -> table.getValue().stream()
                            .anyMatch(one -> one.entry().equals(entry.toString())))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            boolean matchedBefore = before.contains(digest(entry));
            boolean missing = tables.isEmpty() && !isInTarget(entry, writers);
            if (matchedBefore && !note.startsWith(MATCHED)) {
                requireNoEarlierRename(entry, tables, copied, before);
            } else if (matchedBefore) {
                requireRemembered(entry, tables);
            } else if (missing) {
                requireNoTypo(entry, copied);
            }
            if (missing && warned.add(entry)) {
                LOG.warn(describe(entry)
                        + ", which matches no column of the replica's tables, and so keeps nothing from the target.");
            }
            if (matchedBefore || !tables.isEmpty()) {
                now.add(digest(entry));
            }
        }
        now.remove(MATCHED);
        String next = Stream.concat(Stream.of(MATCHED), now.stream()).collect(Collectors.joining(","));
        if (!next.equals(note)) {
            storage.consumers().setNote(consumer, ConsumerTable.Note.MATCHED_EXCLUSIONS, next);
        }
    }

    /** Format 2 stored a line for each list of entries, which starts with the list's digest. */
    private Set<String> digestsIn(String note) {
        String list = digest(spec.excludedColumns()) + ",";
        return StringUtils.commaDelimitedListToSet(
                Stream.concat(note.lines().filter(line -> line.startsWith(list)), note.lines())
                        .findFirst()
                        .orElse(""));
    }

    /**
     * The source did not follow a replica's columns under format 2. That note has digests of each entry with each of its
     * tables, and of the columns that were copied beside it. {@code tables} are those in which the entry has a column now.
     */
    private void requireNoEarlierRename(
            ColumnPattern entry, Set<TableName> tables, List<Column> copied, Set<String> before) {
        pauseFor(
                entry,
                "no longer matches a column that it did",
                copied.stream()
                        .filter(column -> !tables.contains(column.table()))
                        .filter(column -> before.contains(digest(entry, column.table()))
                                || (tables.isEmpty() && entry.column().matches(column.name(), naming)))
                        .filter(column -> !before.contains(digest(column))));
    }

    private void requireRemembered(ColumnPattern entry, Set<TableName> tables) {
        if (tables.isEmpty() && !storage.snapshots().remembers(entry)) {
            throw RestartOrPause.pause(describe(entry) + ", whose column was renamed or dropped, and the .columns file"
                    + " that knew which is no longer beside the database. Put that file back and restart, or replace"
                    + " the entry with the column's present name.");
        }
    }

    private void requireNoTypo(ColumnPattern entry, List<Column> copied) {
        pauseFor(
                entry,
                "matches no column",
                copied.stream()
                        .filter(column -> entry.table().matches(column.table(), naming)
                                ? resembles(entry.column().text(), column.name())
                                        || contains(
                                                column.name(), entry.column().text())
                                : entry.column().matches(column.name(), naming)
                                        && resembles(
                                                entry.table().table().text(),
                                                column.table().table())));
    }

    private void pauseFor(ColumnPattern entry, String fault, Stream<Column> suspects) {
        List<Column> columns = suspects.toList();
        if (!columns.isEmpty()) {
            throw RestartOrPause.pause(describe(entry) + ", which " + fault + ", and the target would get " + columns
                    + ". Add the column that you mean to keep from it, or remove the entry.");
        }
    }

    private String describe(ColumnPattern entry) {
        return spec.property("exclude-columns") + " has \"" + entry + "\"";
    }

    private boolean isInTarget(ColumnPattern entry, List<TableWriter> writers) {
        return writers.stream()
                .anyMatch(writer -> writer.mapping().table().fields().stream()
                        .anyMatch(field -> entry.matches(writer.source(), field.name(), naming)));
    }

    private static boolean resembles(String written, String name) {
        return Suggestions.distance(SqlText.fold(written), SqlText.fold(name)) <= Math.min(2, written.length() / 3);
    }

    private static boolean contains(String name, String written) {
        return List.of(SqlText.fold(name).split("_")).contains(SqlText.fold(written));
    }

    private static Stream<Column> columns(TableName table, List<String> names) {
        return names.stream().map(name -> new Column(table, name));
    }

    private static String digest(Object... parts) {
        return DigestUtils.md5DigestAsHex(List.of(parts).toString().getBytes(StandardCharsets.UTF_8));
    }
}
