package dev.observer.internal.sqlite;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.capture.CaptureContext;
import dev.observer.internal.config.ColumnPattern;
import dev.observer.internal.config.Selection;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** What all connections of one DataSource know together. */
final class Shared {

    private static final Log LOG = LogFactory.getLog(Shared.class);

    private final Names names;
    private final Supplier<Selection> selection;
    private final Map<String, DatabaseFile> files = new ConcurrentHashMap<>();
    private final Map<Layout, Integer> layoutIds = new HashMap<>();
    private final Map<Integer, Layout> layouts = new ConcurrentHashMap<>();
    private final Set<ColumnPattern> knownExclusions = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Rules> rules;
    private final Map<String, Attachment> known = new ConcurrentHashMap<>();
    private final Journal journal;
    private final int maxBatchSize;
    private final Supplier<Map<String, String>> contextValues;
    private final Duration schemaCheckInterval;

    Shared(CaptureContext context) {
        this.names = new Names(context.settings().prefix());
        this.journal = new Journal(context, names, this::knownTables);
        this.maxBatchSize = context.settings().delivery().maxBatchSize();
        this.schemaCheckInterval = context.settings().schemaCheckInterval();
        this.contextValues = context.values();
        this.selection = journal.claims()::selection;
        this.rules = new AtomicReference<>(new Rules(names.naming(), selection.get(), Set.of(), Set.of()));
    }

    Names names() {
        return names;
    }

    Journal journal() {
        return journal;
    }

    Map<String, String> contextValues() {
        return contextValues.get();
    }

    int maxBatchSize() {
        return maxBatchSize;
    }

    Duration schemaCheckInterval() {
        return schemaCheckInterval;
    }

    /** A schema of this attachment has been published. */
    void know(Attachment attachment) {
        known.put(attachment.schema(), attachment);
    }

    List<TableName> knownTables() {
        return Draft.tablesOf(List.copyOf(known.values()));
    }

    /** The same object for as long as nothing changes. */
    @SuppressWarnings("ReferenceEquality")
    Rules rules() {
        Rules current = requireNonNull(rules.get());
        return current.selection() == selection.get()
                ? current
                : rules.updateAndGet(old -> new Rules(names.naming(), selection.get(), old.secrets(), old.replaced()));
    }

    DatabaseFile file(Native sql, String schema, String path) {
        String url = sql.db().getUrl();
        boolean sharedMemory = schema.equals("main") && (url.contains("cache=shared") || url.contains("vfs=memdb"));
        if (path.isEmpty() && !sharedMemory) {
            return new DatabaseFile();
        }
        return files.computeIfAbsent(
                path.isEmpty() ? url : SqlText.fold(schema) + ":" + path, key -> new DatabaseFile());
    }

    synchronized int idOf(Layout layout) {
        return layoutIds.computeIfAbsent(layout, added -> {
            layouts.put(layouts.size() + 1, added);
            return layouts.size();
        });
    }

    Layout layout(int id) {
        return requireNonNull(layouts.get(id), "The log names an unknown layout");
    }

    Set<ColumnPattern> knownExclusions() {
        return Set.copyOf(knownExclusions);
    }

    /** Takes note of a schema, before any trigger is built for it. */
    void learn(Attachment attachment, @Nullable Catalog before, Catalog after, boolean oneStatement) {
        Rules current = rules();
        for (ColumnPattern pattern : current.selection().hidden()) {
            if (after.tables().values().stream()
                    .anyMatch(table -> table.columnNames().stream()
                            .anyMatch(
                                    column -> pattern.matches(attachment.name(table), column, names.naming())))) {
                knownExclusions.add(pattern);
            }
        }
        if (before != null) {
            hide(new Secrets(current, attachment).after(before, after, oneStatement));
        }
    }

    void hide(Set<Rules.Secret> secrets) {
        if (!secrets.isEmpty()) {
            rules.updateAndGet(old -> new Rules(names.naming(), old.selection(), union(old.secrets(), secrets), old.replaced()));
            secrets.forEach(secret -> LOG.warn("Column \"" + secret.column() + "\" of \"" + secret.table()
                    + "\" is kept out of events, since it may hold what an excluded column held."
                    + " Bring observer.exclude-columns up to date before the next start."));
        }
    }

    void expectReplace(String table) {
        if (!rules().replaced().contains(table)) {
            rules.updateAndGet(old -> new Rules(names.naming(), old.selection(), old.secrets(), union(old.replaced(), Set.of(table))));
        }
    }

    private static <T> Set<T> union(Set<T> these, Set<T> those) {
        return Stream.concat(these.stream(), those.stream()).collect(Collectors.toUnmodifiableSet());
    }
}
