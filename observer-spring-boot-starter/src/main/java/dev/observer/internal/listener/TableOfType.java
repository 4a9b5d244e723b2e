package dev.observer.internal.listener;

import dev.observer.internal.hibernate.Entities;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import java.util.Locale;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/** The table that a class is stored in, by the default naming of JPA under Boot and of Spring Data. */
final class TableOfType {

    private static final String ENTITY = "jakarta.persistence.Entity";
    private static final String INHERITANCE = "jakarta.persistence.Inheritance";
    private static final String JPA_TABLE = "jakarta.persistence.Table";
    private static final String DATA_TABLE = "org.springframework.data.relational.core.mapping.Table";

    /** Hibernate leaves a run of capitals, or one at the end, joined to what comes before. */
    private static final String JPA_WORDS = "(?<=[\\p{Ll}\\d])(?=\\p{Lu}[\\p{Ll}\\d])";

    private static final String WORDS = "(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})";

    private TableOfType() {}

    static TablePattern of(Class<?> type, String origin, Entities entities) {
        MergedAnnotations annotations = MergedAnnotations.from(type, MergedAnnotations.SearchStrategy.SUPERCLASS);
        // Entities that extend another are by default stored in the table of the topmost.
        if (annotations
                .get(INHERITANCE)
                .getValue("strategy")
                .filter(strategy -> !strategy.toString().equals("SINGLE_TABLE"))
                .isPresent()) {
            annotations = MergedAnnotations.from(type);
        }
        MergedAnnotation<?> jpa = annotations.get(JPA_TABLE);
        if (jpa.isPresent() || annotations.isPresent(ENTITY)) {
            String schema = text(jpa, "schema").isEmpty() ? text(jpa, "catalog") : text(jpa, "schema");
            String table = text(jpa, "name").isEmpty() ? entityName(type, annotations) : text(jpa, "name");
            return entities.predictTable(
                    new TablePattern(origin, schema.isEmpty() ? null : jpaName(schema), jpaName(table)), table);
        }
        MergedAnnotation<?> data = annotations.get(DATA_TABLE);
        String schema = text(data, "schema");
        String table = text(data, "value");
        return TablePattern.parse(
                origin,
                (schema.isEmpty() ? "" : schema + ".")
                        + (table.isEmpty() ? snakeCase(type.getSimpleName(), WORDS) : table));
    }

    private static String entityName(Class<?> type, MergedAnnotations annotations) {
        return annotations.stream(ENTITY)
                .reduce((lower, upper) -> upper)
                .map(root -> text(root, "name").isEmpty() && root.getSource() instanceof Class<?> declaring
                        ? declaring.getSimpleName()
                        : text(root, "name"))
                .orElse(type.getSimpleName());
    }

    private static NamePattern jpaName(String name) {
        return name.matches("\".+\"|`.+`")
                ? new NamePattern(name.substring(1, name.length() - 1), true)
                : new NamePattern(snakeCase(name, JPA_WORDS), false);
    }

    private static String snakeCase(String name, String boundaries) {
        return name.replaceAll(boundaries, "_").toLowerCase(Locale.ROOT);
    }

    private static String text(MergedAnnotation<?> annotation, String attribute) {
        return annotation.getValue(attribute, String.class).orElse("");
    }
}
