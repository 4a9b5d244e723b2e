package dev.observer.internal.delivery;

import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Remembers the answers of {@link Selection#isExclusive}, which the delivery thread needs for every row. */
final class ExclusiveTables implements BiPredicate<TableName, Naming> {
    private final Supplier<Selection> selection;
    private final Map<TableName, Boolean> answers = new HashMap<>();
    private @Nullable Selection answered;

    ExclusiveTables(Supplier<Selection> selection) {
        this.selection = selection;
    }

    @Override
    public boolean test(TableName table, Naming naming) {
        Selection now = selection.get();
        if (!now.equals(answered)) {
            answers.clear();
        }
        answered = now;
        return answers.computeIfAbsent(table, name -> now.isExclusive(name, naming));
    }
}
