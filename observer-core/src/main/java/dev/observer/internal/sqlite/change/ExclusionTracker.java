package dev.observer.internal.sqlite.change;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.sql.CopyStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.change.ExclusionFile.Content;
import dev.observer.internal.sqlite.change.ExclusionFile.Outline;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Follows the excluded columns of one database through DDL. A column is stored before the DDL commits, and keeps its
 * former name too, since the DDL may be rolled back. Not safe for several threads.
 */
final class ExclusionTracker {

    private static final Log LOG = LogFactory.getLog(ExclusionTracker.class);

    private final String schema;
    private final Naming naming;
    private final ExclusionFile file;

    /** Those that have ever matched. One that is taken out is still followed, since a roll-back may bring it back. */
    private final Map<String, ColumnPattern> entries = new HashMap<>();

    /** By their tables' names in lower case. A table that has gone leaves them to the next of that name. */
    private final Map<String, Set<ExcludedColumn>> successors = new HashMap<>();

    ExclusionTracker(String schema, Naming naming, ExclusionFile file) {
        this.schema = schema;
        this.naming = naming;
        this.file = file;
    }

    boolean hasMatched(ColumnPattern entry) {
        return entries.containsKey(entry.toString());
    }

    Map<TableName, Set<ExcludedColumn>> successors() {
        return successors.entrySet().stream()
                .filter(table -> !table.getValue().isEmpty())
                .collect(Collectors.toMap(
                        table -> new TableName(SqlText.fold(schema), table.getKey()),
                        table -> Set.copyOf(table.getValue())));
    }

    /** After one statement of the application's. {@code committed} says that nothing older than {@code before} can return. */
    void afterStatement(
            Collection<ColumnPattern> wanted, SqliteCatalog before, SqliteCatalog after, boolean committed) {
        Content stored = load();
        if (committed) {
            successors.forEach((name, columns) -> {
                Table table = before.table(name);
                columns.removeIf(one -> table != null && table.indexOf(one.column()) < 0);
            });
        }
        List<Outline> was = Outline.of(before);
        List<Outline> is = Outline.of(after);
        match(wanted, was, is);
        List<Outline> appeared = notIn(was, is);
        for (ExcludedColumns table : withExcluded(was)) {
            Table same = after.table(table.table().table());
            if (same != null) {
                add(same.name(), table.afterStatement(same.columnNames()));
            }
            for (Outline other : appeared) {
                add(
                        other.name(),
                        same == null
                                ? table.afterStatement(other.columns())
                                : table.inNewTable(excludedIn(other), true));
            }
        }
        save(stored, stored.schema());
    }

    /** After any number of other clients' statements. With no {@code before}, those since the stored schema. */
    void afterUnseen(Collection<ColumnPattern> wanted, @Nullable SqliteCatalog before, SqliteCatalog after) {
        List<Outline> is = Outline.of(after);
        if (before == null && is.isEmpty()) {
            // The file is left over from a database that was deleted.
            if (!file.read().entries().isEmpty()) {
                file.write(Content.NONE);
            }
            return;
        }
        Content stored = load();
        // The process that ran the statements knew better.
        List<Outline> was = before == null || stored.schema().equals(is) ? stored.schema() : Outline.of(before);
        match(wanted, was, is);
        List<Outline> appeared = was.isEmpty() ? List.of() : notIn(was, is);
        Set<Long> pages = was.stream().map(Outline::rootPage).collect(Collectors.toSet());
        Map<String, Outline> former = was.stream().collect(Collectors.toMap(Outline::name, table -> table));
        for (ExcludedColumns table : withExcluded(was)) {
            Outline old = former.getOrDefault(table.table().table(), new Outline("", 0, 0, List.of()));
            for (Outline now : is) {
                boolean inPlace = now.rootPage() == old.rootPage();
                if (now.name().equalsIgnoreCase(old.name()) || (inPlace && wasRenamed(old, now, after))) {
                    add(now.name(), table.afterUnseen(now.columns(), inPlace));
                }
            }
            for (Outline other : appeared) {
                add(
                        other.name(),
                        after.table(old.name()) == null
                                ? table.namesakes(other.columns())
                                : pages.contains(other.rootPage())
                                        ? table.inRenamedTable(excludedIn(other), false)
                                        : table.inNewTable(excludedIn(other), false));
            }
        }
        save(stored, stored.schema());
    }

    /** Before a statement fills one of its tables from these. */
    void copy(CopyStatement statement, Table copy, List<ExcludedColumns> sources) {
        List<String> writable = copy.columns().stream()
                .filter(column -> !column.generated())
                .map(Table.Column::name)
                .toList();
        List<ExcludedColumn> found = sources.stream()
                .flatMap(source -> source.copiedBy(statement, writable))
                .toList();
        if (add(copy.name(), found.stream())) {
            Content stored = load();
            save(stored, stored.schema());
        }
    }

    void committed(SqliteCatalog catalog) {
        if (!entries.isEmpty()) {
            save(load(), Outline.of(catalog));
        }
    }

    // A new table may get the page of a dropped one, but only a rename is sure to quote the name.
    private static boolean wasRenamed(Outline was, Outline is, SqliteCatalog catalog) {
        Table table = catalog.table(is.name());
        return was.entry() == is.entry()
                && table != null
                && table.sql().startsWith("CREATE TABLE " + SqlText.quote(is.name()));
    }

    private static List<Outline> notIn(List<Outline> was, List<Outline> is) {
        Set<String> names =
                was.stream().map(table -> SqlText.fold(table.name())).collect(Collectors.toSet());
        return is.stream()
                .filter(table -> !names.contains(SqlText.fold(table.name())))
                .toList();
    }

    private void match(Collection<ColumnPattern> wanted, List<Outline> was, List<Outline> is) {
        for (ColumnPattern entry : wanted) {
            if (!hasMatched(entry)
                    && Stream.concat(was.stream(), is.stream())
                            .anyMatch(table ->
                                    table.columns().stream().anyMatch(column -> names(entry, table.name(), column)))) {
                entries.put(entry.toString(), entry);
            }
        }
    }

    private boolean names(@Nullable ColumnPattern entry, String table, String column) {
        return entry != null && entry.matches(new TableName(schema, table), column, naming);
    }

    private List<ExcludedColumns> withExcluded(List<Outline> tables) {
        return entries.isEmpty()
                ? List.of()
                : tables.stream()
                        .map(this::excludedIn)
                        .filter(table -> !table.excluded().isEmpty())
                        .toList();
    }

    private ExcludedColumns excludedIn(Outline table) {
        return new ExcludedColumns(
                        new TableName(schema, table.name()),
                        table.columns(),
                        successors.getOrDefault(SqlText.fold(table.name()), Set.of()))
                .matching(entries.values(), naming);
    }

    /** Whether any was new. */
    private boolean add(String table, Stream<ExcludedColumn> columns) {
        boolean added = false;
        for (ExcludedColumn one : columns.toList()) {
            if (!names(entries.get(one.entry()), table, one.column())
                    && successors
                            .computeIfAbsent(SqlText.fold(table), name -> new HashSet<>())
                            .add(new ExcludedColumn(SqlText.fold(one.column()), one.entry()))) {
                LOG.warn(ExcludedColumns.notice(new TableName(schema, table), one.column()));
                entries.computeIfAbsent(one.entry(), ExclusionTracker::parse);
                added = true;
            }
        }
        return added;
    }

    /** Other processes write the file too. */
    private Content load() {
        Content stored = file.read();
        stored.entries().forEach(entry -> entries.computeIfAbsent(entry, ExclusionTracker::parse));
        stored.successors()
                .forEach((table, columns) -> successors
                        .computeIfAbsent(table, name -> new HashSet<>())
                        .addAll(columns));
        return stored;
    }

    private static ColumnPattern parse(String entry) {
        return ColumnPattern.parse("A stored exclusion", entry);
    }

    private void save(Content stored, List<Outline> followedTo) {
        successors.values().removeIf(Set::isEmpty);
        Content now = new Content(entries.keySet(), successors, followedTo);
        if (!now.equals(stored)) {
            file.write(now);
        }
    }
}
