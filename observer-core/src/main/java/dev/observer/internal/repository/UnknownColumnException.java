package dev.observer.internal.repository;

import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.selection.Suggestions;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** A value names no column that the table was known to have. */
final class UnknownColumnException extends InvalidDataAccessApiUsageException {

    private static final long serialVersionUID = 1L;

    UnknownColumnException(TableInfo table, String name) {
        super("Table \"" + table.name().table() + "\" has no column \"" + name + "\"."
                + Suggestions.didYouMean(name, table.columnNames()) + " Its columns are " + table.columnNames() + ".");
    }
}
