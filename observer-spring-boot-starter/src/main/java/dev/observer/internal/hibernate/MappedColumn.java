package dev.observer.internal.hibernate;

import dev.observer.internal.selection.NamePattern;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.jspecify.annotations.Nullable;

/** One column of an entity, which Hibernate's own extractor and converter read. */
final class MappedColumn {

    private final int ordinal;
    private final String property;
    private final NamePattern name;
    private final JdbcMapping type;
    private final Extraction extraction;
    private final @Nullable String obstacle;

    MappedColumn(int ordinal, String property, SelectableMapping column, JdbcMapping type, Extraction extraction) {

        this.ordinal = ordinal;
        this.property = property;
        this.name = SqlNames.column(column.getSelectionExpression());
        this.type = type;
        this.extraction = extraction;
        if (extraction.isLargeObject(type)) {
            this.obstacle = "\"" + property + "\" is a large object, of which the row has only the number."
                    + " Store it as text or bytea without @Lob, or list its column in observer.exclude-columns";
        } else if (isTransformed(column)) {
            this.obstacle = "the database transforms \"" + property + "\" as it is read."
                    + " Use an AttributeConverter, or list its column in observer.exclude-columns";
        } else {
            this.obstacle = null;
        }
    }

    /** Every column has a read expression. A plain one is its name after a placeholder for the table's alias. */
    private boolean isTransformed(SelectableMapping column) {
        String read = column.getCustomReadExpression();
        return read != null && !read.matches("([^\\s().]+\\.)?[\"`]?" + Pattern.quote(name.text()) + "[\"`]?");
    }

    /** Its number among the columns of its mapping. */
    int ordinal() {
        return ordinal;
    }

    String property() {
        return property;
    }

    String name() {
        return name.text();
    }

    /** Why its value in a row is not what Hibernate would read, if that is so. */
    @Nullable
    String obstacle() {
        return obstacle;
    }

    /** -1 if it is not among them. */
    int positionIn(List<String> columns) {
        return SqlNames.position(name, columns);
    }

    @Nullable
    Object read(MappedRow row) {
        try {
            return type.convertToDomainValue(extraction.extract(type, row.values(), row.position(this)));
        } catch (SQLException | RuntimeException failure) {
            // The cause stays out, since it may quote the value.
            throw new IllegalArgumentException("Hibernate could not read the column \"" + name() + "\" as \"" + property
                    + "\" (" + failure.getClass().getName() + "). Correct the mapping, or take the row as a record.");
        }
    }
}
