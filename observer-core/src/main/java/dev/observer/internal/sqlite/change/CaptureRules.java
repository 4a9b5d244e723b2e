package dev.observer.internal.sqlite.change;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Rules} that all connections of one DataSource build their triggers by. */
public final class CaptureRules {

    private static final Log LOG = LogFactory.getLog(CaptureRules.class);

    private final Naming naming;
    private final Supplier<Selection> selection;

    private final Set<ColumnPattern> knownExclusions = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Rules> rules;

    public CaptureRules(Naming naming, Supplier<Selection> selection) {
        this.naming = naming;
        this.selection = selection;
        this.rules = new AtomicReference<>(new Rules(naming, selection.get(), Set.of(), Set.of()));
    }

    /** The same object for as long as nothing changes. */
    @SuppressWarnings("ReferenceEquality")
    public Rules rules() {
        Rules current = requireNonNull(rules.get());
        return current.selection() == selection.get()
                ? current
                : rules.updateAndGet(old -> new Rules(naming, selection.get(), old.excludedColumns(), old.replaced()));
    }

    public Set<ColumnPattern> knownExclusions() {
        return Set.copyOf(knownExclusions);
    }

    /** Takes note of a schema, before any trigger is built for it. */
    public void learn(
            Attachment attachment, @Nullable SqliteCatalog before, SqliteCatalog after, boolean oneStatement) {
        Rules current = rules();
        for (ColumnPattern pattern : current.selection().hidden()) {
            if (after.tables().values().stream()
                    .anyMatch(table -> table.columnNames().stream()
                            .anyMatch(column -> pattern.matches(attachment.name(table), column, naming)))) {
                knownExclusions.add(pattern);
            }
        }
        if (before != null) {
            hide(new ExclusionTracker(current, attachment).after(before, after, oneStatement));
        }
    }

    public void hide(Set<Rules.ExcludedColumn> excludedColumns) {
        if (!excludedColumns.isEmpty()) {
            rules.updateAndGet(old ->
                    new Rules(naming, old.selection(), union(old.excludedColumns(), excludedColumns), old.replaced()));
            excludedColumns.forEach(excluded -> LOG.warn("Column \"" + excluded.column() + "\" of \"" + excluded.table()
                    + "\" is kept out of events, since it may hold what an excluded column held."
                    + " Bring observer.exclude-columns up to date before the next start."));
        }
    }

    public void expectReplace(String table) {
        if (!rules().replaced().contains(table)) {
            rules.updateAndGet(old ->
                    new Rules(naming, old.selection(), old.excludedColumns(), union(old.replaced(), Set.of(table))));
        }
    }

    private static <T> Set<T> union(Set<T> these, Set<T> those) {
        return Stream.concat(these.stream(), those.stream()).collect(Collectors.toUnmodifiableSet());
    }
}
