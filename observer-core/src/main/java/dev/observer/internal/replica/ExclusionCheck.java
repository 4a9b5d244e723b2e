package dev.observer.internal.replica;

import dev.observer.internal.config.ReplicaSpec;
import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.durable.RestartOrPause;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.selection.Suggestions;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Storage;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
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
 * Pauses a replica where an entry of its {@code exclude-columns} seems to miss the column that it is meant for, because of a
 * typo or a rename. An entry may also be for a column that is dropped or yet to come, so missing alone gets only a warning.
 */
public final class ExclusionCheck {

    private static final Log LOG = LogFactory.getLog(ExclusionCheck.class);

    private static final int LISTS_KEPT = 5;

    private final ReplicaSpec spec;
    private final Storage storage;
    private final Naming naming;
    private final String consumer;
    private final Set<ColumnPattern> warned = new HashSet<>();

    public ExclusionCheck(ReplicaSpec spec, Storage storage) {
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
     * What was so at the last check is stored as digests: of each entry that has ever matched, of it with each of its tables,
     * and of the copied columns that it could be mistaken for later. The last few lists of entries each have their own line, so
     * that a release which is rolled back to goes by what it saw itself.
     *
     * @param targets by the name of the source's table
     */
    public void requireNoLeak(Map<TableName, TargetTable> targets, Selection own) throws SQLException {
        if (spec.excludedColumns().isEmpty()) {
            return;
        }
        List<ColumnPattern> global = own.hidden().stream()
                .filter(entry -> !spec.excludedColumns().contains(entry))
                .toList();
        List<Column> logged = storage.snapshots().layouts(hiding(global, own)).stream()
                .flatMap(layout -> columns(layout.table(), layout.columns()))
                .toList();
        List<Column> all = new ArrayList<>(logged);
        storage.snapshots()
                .excludedByOthers(hiding(List.of(), own))
                .forEach((table, names) -> columns(table, names).forEach(all::add));
        List<Column> copied = logged.stream()
                .filter(column -> spec.excludedColumns().stream().noneMatch(entry -> matches(entry, column)))
                .toList();
        List<String> lines = storage.consumers()
                .note(consumer, ConsumerTable.Note.MATCHED_EXCLUSIONS)
                .orElse("")
                .lines()
                .toList();
        String list = digest(spec.excludedColumns()) + ",";
        Set<String> before = StringUtils.commaDelimitedListToSet(
                Stream.concat(lines.stream().filter(line -> line.startsWith(list)), lines.stream())
                        .findFirst()
                        .orElse(""));
        Set<String> now = check(targets, all, copied, before);
        List<String> next = Stream.concat(
                        Stream.of(list + String.join(",", now)), lines.stream().filter(line -> !line.startsWith(list)))
                .limit(LISTS_KEPT)
                .toList();
        if (!next.equals(lines)) {
            storage.consumers().setNote(consumer, ConsumerTable.Note.MATCHED_EXCLUSIONS, String.join("\n", next));
        }
    }

    private Set<String> check(
            Map<TableName, TargetTable> targets, List<Column> all, List<Column> copied, Set<String> before) {
        Set<String> now = new TreeSet<>();
        for (ColumnPattern entry : spec.excludedColumns()) {
            Set<TableName> tables = all.stream()
                    .filter(column -> matches(entry, column))
                    .map(Column::table)
                    .collect(Collectors.toSet());
            boolean matchedBefore = before.contains(digest(entry));
            boolean missing = tables.isEmpty() && !isInTarget(entry, targets);
            if (matchedBefore) {
                requireNoRename(entry, tables, copied, before);
            } else if (missing) {
                requireNoTypo(entry, copied);
            }
            if (missing && warned.add(entry)) {
                LOG.warn(describe(entry)
                        + ", which matches no column of the replica's tables, and so keeps nothing from the target.");
            }
            if (matchedBefore || !tables.isEmpty()) {
                now.add(digest(entry));
                tables.forEach(table -> now.add(digest(entry, table)));
                copied.stream()
                        .filter(column -> tables.contains(column.table())
                                || entry.column().matches(column.name(), naming))
                        .forEach(column -> now.add(digest(column)));
            }
        }
        return now;
    }

    /** {@code tables} are those in which the entry matches now. */
    private void requireNoRename(ColumnPattern entry, Set<TableName> tables, List<Column> copied, Set<String> before) {
        pauseFor(
                entry,
                "no longer matches a column that it did",
                copied.stream()
                        .filter(column -> !tables.contains(column.table()))
                        .filter(column -> before.contains(digest(entry, column.table()))
                                || (tables.isEmpty() && entry.column().matches(column.name(), naming)))
                        .filter(column -> !before.contains(digest(column))));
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

    private boolean isInTarget(ColumnPattern entry, Map<TableName, TargetTable> targets) {
        return targets.entrySet().stream()
                .anyMatch(table -> table.getValue().fields().stream()
                        .anyMatch(field -> entry.matches(table.getKey(), field.name(), naming)));
    }

    private boolean matches(ColumnPattern entry, Column column) {
        return entry.matches(column.table(), column.name(), naming);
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

    private static Selection hiding(List<ColumnPattern> hidden, Selection own) {
        return new Selection(own.wanted(), own.excluded(), own.keysOnly(), hidden);
    }

    private static String digest(Object... parts) {
        return DigestUtils.md5DigestAsHex(List.of(parts).toString().getBytes(StandardCharsets.UTF_8));
    }
}
