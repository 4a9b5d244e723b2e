package dev.observer.internal.sqlite.change;

import static java.util.Objects.requireNonNull;

import dev.observer.SchemaChange;
import dev.observer.internal.entry.Entry;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says what a {@link SchemaStep} did to the observed tables. */
final class CatalogDiff {

    private final SqliteCatalog before;
    private final SqliteCatalog after;
    private final SchemaStep step;
    private final Rules rules;
    private final List<Entry.Ddl> changes = new ArrayList<>();

    /** Each DDL statement and each VACUUM moves the schema's version by one. */
    private final long statements;

    /** Whether the step is known to have held no statement but those that the difference shows. */
    private final boolean evident;

    CatalogDiff(SqliteCatalog before, SchemaStep step, Rules rules) {
        this.before = before;
        this.after = step.catalog();
        this.step = step;
        this.rules = rules;
        this.statements = Math.abs(after.version() - before.version());
        this.evident =
                step.own() || (statements == 1 ? !before.definitions().equals(after.definitions()) : onlyAdded());
    }

    /** They have no ordinals yet. */
    List<Entry.Ddl> changes() {
        List<Table> appeared = new ArrayList<>(after.tablesNotIn(before));
        for (Table was : before.tables().values()) {
            Table is = after.table(was.name());
            if (is != null) {
                compare(was, is);
                continue;
            }
            Table renamed = appeared.stream()
                    .filter(candidate -> isRenamed(was, candidate))
                    .findFirst()
                    .orElse(null);
            if (renamed == null) {
                add(SchemaChange.Kind.DROPPED, was, null, true);
            } else {
                appeared.remove(renamed);
                add(SchemaChange.Kind.RENAMED, was, renamed, !step.own() || observes(was) != observes(renamed));
            }
        }
        for (Table is : appeared) {
            add(
                    SchemaChange.Kind.CREATED,
                    null,
                    is,
                    !step.own() || step.filled().contains(step.attachment().name(is)));
        }
        return changes;
    }

    /** Whether there is a new object or a new column for each statement, so that none is left to have done anything else. */
    private boolean onlyAdded() {
        Set<String> gone = new HashSet<>(before.definitions());
        gone.removeAll(after.definitions());
        for (Table was : before.tables().values()) {
            Table is = after.table(was.name());
            // Two columns could as well have come by dropping the table and making it again.
            if (is != null && gainedAColumn(was, is)) {
                gone.remove(was.sql());
            }
        }
        List<String> added = after.definitions().stream()
                .filter(definition -> !before.definitions().contains(definition))
                .toList();
        // One statement makes a virtual table and all its storage.
        return gone.isEmpty()
                && added.size() == statements
                && added.stream().noneMatch(definition -> definition.startsWith("CREATE VIRTUAL"));
    }

    private void compare(Table was, Table is) {
        boolean differs =
                step.own() ? !was.columns().equals(is.columns()) : !was.sql().equals(is.sql());
        if (differs || (!evident && (mayBeRemade(was, is) || mayBeRenumbered(was, is)))) {
            add(SchemaChange.Kind.ALTERED, was, is, !evident || !onlyGainedAnEmptyColumn(was, is));
        }
    }

    // Dropping something and making it again takes two statements, and may leave no other trace.
    private boolean mayBeRemade(Table was, Table is) {
        boolean moved = was.rootPage() != is.rootPage() || was.entry() != is.entry();
        return statements >= 2 && (moved || before.definitions().equals(after.definitions()));
    }

    // VACUUM leaves no trace either, and renumbers the rows of a table that has only rowids to tell them apart.
    private boolean mayBeRenumbered(Table was, Table is) {
        return is.primaryKey().isEmpty() && (was.rootPage() != is.rootPage() || !isUpgrade());
    }

    /** Whether Observer's own tables were altered, which explains statements that cannot be counted. */
    private boolean isUpgrade() {
        return before.definitions().stream()
                .anyMatch(definition -> definition.startsWith("CREATE TABLE")
                        && definition.contains(Names.MARK)
                        && !after.definitions().contains(definition));
    }

    private boolean isRenamed(Table was, Table is) {
        return step.own()
                || (was.rootPage() == is.rootPage()
                        && was.entry() == is.entry()
                        && was.columns().equals(is.columns())
                        && is.sql().startsWith("CREATE TABLE " + SqlText.quote(is.name())));
    }

    private static boolean gainedAColumn(Table was, Table is) {
        return is.columns().size() == was.columns().size() + 1
                && is.columns().subList(0, was.columns().size()).equals(was.columns());
    }

    private static boolean onlyGainedAnEmptyColumn(Table was, Table is) {
        Table.Column last = is.columns().get(is.columns().size() - 1);
        return gainedAColumn(was, is)
                && !last.generated()
                && (last.defaultSql().isEmpty() || last.defaultSql().equalsIgnoreCase("null"));
    }

    private void add(SchemaChange.Kind kind, @Nullable Table was, @Nullable Table is, boolean reread) {
        if (observes(was) || observes(is)) {
            String previous = kind == SchemaChange.Kind.RENAMED && was != null ? was.name() : null;
            changes.add(new Entry.Ddl(
                    0,
                    Instant.now(),
                    kind,
                    step.attachment().name(is != null ? is : requireNonNull(was)),
                    previous,
                    columns(was),
                    columns(is),
                    reread,
                    (step.own() || !reread) && was != null && is != null ? renamedColumns(was, is) : null,
                    kind == SchemaChange.Kind.ALTERED && evident));
        }
    }

    /** One statement adds, drops or renames one column, and moves none. */
    private static Map<String, String> renamedColumns(Table was, Table is) {
        Map<String, String> renamed = new HashMap<>();
        for (int i = 0;
                was.columns().size() == is.columns().size() && i < was.columns().size();
                i++) {
            renamed.put(was.columns().get(i).name(), is.columns().get(i).name());
        }
        renamed.entrySet().removeIf(column -> column.getKey().equals(column.getValue()));
        return renamed;
    }

    private boolean observes(@Nullable Table table) {
        return table != null && rules.observes(step.attachment().name(table));
    }

    private List<String> columns(@Nullable Table table) {
        return table == null
                ? List.of()
                : rules.visibleColumns(step.attachment().name(table), table);
    }
}
