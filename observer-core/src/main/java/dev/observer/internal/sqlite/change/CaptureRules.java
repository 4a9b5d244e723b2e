package dev.observer.internal.sqlite.change;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.ExcludedColumn;
import dev.observer.internal.selection.ExcludedColumns;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.CopyStatement;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.StatementTarget;
import dev.observer.internal.sqlite.catalog.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Rules} that all connections of one DataSource build their triggers by. */
public final class CaptureRules {

    private final Naming naming;
    private final Supplier<Selection> selection;

    /** By the name and the path of their databases. */
    private final Map<List<String>, ExclusionTracker> trackers = new HashMap<>();

    /** The tables that the application has created since it started, in lower case. Only those are taken for copies. */
    private final Set<String> created = ConcurrentHashMap.newKeySet();

    private final AtomicReference<Rules> rules;

    public CaptureRules(Naming naming, Supplier<Selection> selection) {
        this.naming = naming;
        this.selection = selection;
        this.rules = new AtomicReference<>(new Rules(naming, selection.get(), Map.of(), Set.of()));
    }

    /** The same object for as long as nothing changes. */
    @SuppressWarnings("ReferenceEquality")
    public Rules rules() {
        Rules current = requireNonNull(rules.get());
        return current.selection() == selection.get()
                ? current
                : rules.updateAndGet(old -> new Rules(naming, selection.get(), old.successors(), old.replaced()));
    }

    /** The entries that have matched a column at some time. */
    public synchronized Set<ColumnPattern> knownExclusions() {
        return rules().selection().hidden().stream().filter(this::hasMatched).collect(Collectors.toSet());
    }

    public synchronized boolean hasMatched(ColumnPattern entry) {
        return trackers.values().stream().anyMatch(tracker -> tracker.hasMatched(entry));
    }

    /** Takes note of a schema, before any trigger is built for it. */
    @SuppressWarnings("ReferenceEquality")
    public synchronized void learn(
            Attachment attachment, @Nullable SqliteCatalog before, SqliteCatalog after, boolean oneStatement) {
        List<ColumnPattern> entries = rules().selection().followed();
        if (before != null && oneStatement) {
            tracker(attachment)
                    .afterStatement(
                            entries, before, after, before == attachment.file().published());
            if (!entries.isEmpty() && after.tables().size() > before.tables().size()) {
                after.tablesNotIn(before).forEach(table -> created.add(SqlText.fold(table.name())));
            }
        } else {
            tracker(attachment).afterUnseen(entries, before, after);
        }
        useSuccessors();
    }

    /** Takes note of a statement that may fill a new table from others, which is how tables are rebuilt. */
    public void learnCopy(SqlStatement statement, Attachment attachment, @Nullable SqliteCatalog catalog) {
        if (catalog == null
                || created.isEmpty()
                || !(statement.verb().equals("create")
                        || (CopyStatement.insertsFromQuery(statement)
                                && created.contains(
                                        StatementTarget.of(statement).orElse(""))))) {
            return;
        }
        CopyStatement copy = CopyStatement.of(statement).orElse(null);
        Table target = copy == null ? null : catalog.table(copy.table());
        if (copy != null && target != null) {
            Rules current = rules();
            List<ExcludedColumns> sources = copy.names().stream()
                    .flatMap(name -> Stream.ofNullable(catalog.table(name)))
                    .filter(source -> !source.equals(target))
                    .map(source -> current.excluded(
                            attachment.name(source),
                            source.columnNames(),
                            current.selection().followed()))
                    .toList();
            synchronized (this) {
                tracker(attachment).copy(copy, target, sources);
                useSuccessors();
            }
        }
    }

    synchronized void committed(Attachment attachment, SqliteCatalog catalog) {
        tracker(attachment).committed(catalog);
        useSuccessors();
    }

    private ExclusionTracker tracker(Attachment attachment) {
        return trackers.computeIfAbsent(
                List.of(attachment.schema(), attachment.path()),
                key -> new ExclusionTracker(
                        attachment.schema(),
                        naming,
                        new ExclusionFile(attachment.path(), naming.system().prefix())));
    }

    private void useSuccessors() {
        Map<TableName, Set<ExcludedColumn>> all = new HashMap<>();
        trackers.values()
                .forEach(tracker -> tracker.successors()
                        .forEach((table, columns) -> all.merge(table, columns, CaptureRules::union)));
        if (!all.equals(rules().successors())) {
            rules.updateAndGet(old -> new Rules(naming, old.selection(), all, old.replaced()));
        }
    }

    public void expectReplace(String table) {
        if (!rules().replaced().contains(table)) {
            rules.updateAndGet(
                    old -> new Rules(naming, old.selection(), old.successors(), union(old.replaced(), Set.of(table))));
        }
    }

    private static <T> Set<T> union(Set<T> these, Set<T> those) {
        return Stream.concat(these.stream(), those.stream()).collect(Collectors.toUnmodifiableSet());
    }
}
