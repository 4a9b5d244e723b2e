package dev.observer.internal.hibernate;

import dev.observer.internal.binding.TypeMapping;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entity as Hibernate maps it.
 *
 * @param table the parts of its table's name, the table's own last
 * @param obstacle why no single row can fill it, if that is so
 */
public record MappedEntity(
        TypeMapping mapping,
        List<NamePattern> table,
        @Nullable String obstacle) {

    public TablePattern table(String origin) {
        return SqlNames.table(origin, table);
    }
}
