package dev.observer.internal.binding;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/** What JPA's and Spring Data's annotations say of a class or a property. They are read by name, so neither is needed. */
final class MappingAnnotations {

    private static final String JPA = "jakarta.persistence.";
    private static final String DATA = "org.springframework.data.";
    private static final String RELATIONAL = DATA + "relational.core.mapping.";

    private static final List<String> WITHOUT_COLUMN = List.of(
            JPA + "ManyToOne",
            JPA + "OneToOne",
            JPA + "OneToMany",
            JPA + "ManyToMany",
            JPA + "ElementCollection",
            JPA + "Transient",
            RELATIONAL + "MappedCollection",
            DATA + "annotation.Transient");

    private final Annotation[] all;
    private final MergedAnnotations merged;

    /** A property's annotations may be on any of its parameter, its field and its accessors. */
    MappingAnnotations(@Nullable AnnotatedElement... elements) {
        this.all = Arrays.stream(elements)
                .filter(Objects::nonNull)
                .flatMap(element -> Arrays.stream(element.getAnnotations()))
                .toArray(Annotation[]::new);
        this.merged = MergedAnnotations.from(all);
    }

    Annotation[] all() {
        return all.clone();
    }

    boolean isJpaClass() {
        return hasAny(JPA + "Entity", JPA + "Embeddable", JPA + "MappedSuperclass");
    }

    boolean isJpaId() {
        return hasAny(JPA + "Id", JPA + "EmbeddedId");
    }

    boolean isCreator() {
        return hasAny(DATA + "annotation.PersistenceCreator");
    }

    /** Whether a property of this type is an association, or is not stored. */
    boolean hasNoColumn(Class<?> type) {
        return WITHOUT_COLUMN.stream().anyMatch(merged::isPresent)
                || type.getName().equals(DATA + "jdbc.core.mapping.AggregateReference");
    }

    boolean isEmbedded(Class<?> type) {
        return hasAny(JPA + "Embedded", JPA + "EmbeddedId", RELATIONAL + "Embedded")
                || new MappingAnnotations(type).hasAny(JPA + "Embeddable");
    }

    String column(String property) {
        return Stream.of(text(JPA + "Column", "name"), text(RELATIONAL + "Column", "value"))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse(property);
    }

    String embeddedPrefix() {
        return text(RELATIONAL + "Embedded", "prefix");
    }

    /** Columns by the dotted paths of the properties within. */
    Map<String, String> overrides() {
        Map<String, String> columns = new HashMap<>();
        merged.stream(JPA + "AttributeOverride").forEach(override -> {
            if (override.asMap(MergedAnnotation.Adapt.ANNOTATION_TO_MAP).get("column") instanceof Map<?, ?> column
                    && column.get("name") instanceof String name
                    && !name.isEmpty()) {
                columns.put(override.getString("name"), name);
            }
        });
        return columns;
    }

    private boolean hasAny(String... annotations) {
        return Arrays.stream(annotations).anyMatch(merged::isPresent);
    }

    private String text(String annotation, String attribute) {
        return merged.get(annotation).getValue(attribute, String.class).orElse("");
    }
}
