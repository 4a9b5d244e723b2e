package dev.observer.internal.sqlite.change;

import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.Table;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Follows excluded columns through DDL. Where it cannot tell what became of one, it hides every candidate. */
public final class ExclusionTracker {

    private final Rules rules;
    private final Attachment attachment;
    private final Set<Rules.ExcludedColumn> found = new HashSet<>();

    public ExclusionTracker(Rules rules, Attachment attachment) {
        this.rules = rules;
        this.attachment = attachment;
    }

    /** The columns to hide in addition, after one statement of our own or after any number of another client's. */
    Set<Rules.ExcludedColumn> after(SqliteCatalog before, SqliteCatalog after, boolean oneStatement) {
        for (Table was : before.tables().values()) {
            for (int excluded : excludedColumnsOf(was)) {
                Table same = after.table(was.name());
                for (Table is : same != null ? List.of(same) : after.tablesNotIn(before)) {
                    hide(is, is.indexOf(was.columns().get(excluded).name()));
                    if (oneStatement) {
                        hide(is, is.columns().size() == was.columns().size() ? excluded : -1);
                    } else if (same != null || is.rootPage() == was.rootPage()) {
                        hideCandidates(was, excluded, is);
                    }
                }
            }
        }
        return found;
    }

    /** The columns to hide in a new table that an INSERT fills from others, which is how SQLite tables are rebuilt. */
    public Set<Rules.ExcludedColumn> copiedBy(SqlStatement insert, Table copy, SqliteCatalog catalog) {
        for (Table source : catalog.tables().values()) {
            if (source.equals(copy) || !insert.mentions(SqlText.fold(source.name()))) {
                continue;
            }
            for (int excluded : excludedColumnsOf(source)) {
                String column = source.columns().get(excluded).name();
                if (copy.indexOf(column) >= 0) {
                    hide(copy, copy.indexOf(column));
                } else if (insert.mentions(SqlText.fold(column))
                        || insert.text().contains("*")) {
                    hideNewColumns(source, copy, copy.columns().size());
                }
            }
        }
        return found;
    }

    // In place, a column keeps its position or moves to the left, and a new one comes last.
    private void hideCandidates(Table was, int excluded, Table is) {
        int now = is.indexOf(was.columns().get(excluded).name());
        if (now != excluded) {
            hideNewColumns(was, is, now < 0 ? is.columns().size() : excluded + 1);
            boolean swapped = now >= 0
                    && is.rootPage() == was.rootPage()
                    && Set.copyOf(is.columnNames()).equals(Set.copyOf(was.columnNames()));
            hide(is, swapped ? excluded : -1);
        }
    }

    private void hideNewColumns(Table was, Table is, int limit) {
        IntStream.range(0, Math.min(limit, is.columns().size()))
                .filter(i -> was.indexOf(is.columns().get(i).name()) < 0)
                .forEach(i -> hide(is, i));
    }

    private int[] excludedColumnsOf(Table table) {
        return IntStream.range(0, table.columns().size())
                .filter(i -> rules.hides(
                        attachment.name(table), table.columns().get(i).name()))
                .toArray();
    }

    private void hide(Table table, int column) {
        if (column >= 0
                && !rules.hides(
                        attachment.name(table), table.columns().get(column).name())) {
            found.add(Rules.ExcludedColumn.of(
                    attachment.name(table), table.columns().get(column).name()));
        }
    }
}
