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
            JPA + "OneToMany",
            JPA + "ManyToMany",
            JPA + "ElementCollection",
            JPA + "Transient",
            RELATIONAL + "MappedCollection",
            DATA + "annotation.Transient");

    /** These change what a column means in a way that only Hibernate knows. */
    private static final List<String> ONLY_FOR_HIBERNATE = List.of(
            "Any", "ColumnTransformer", "CompositeType", "Formula", "JavaType", "JdbcType", "TimeZoneColumn", "Type");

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

    /** Those of a class and then of its superclasses. */
    static MappingAnnotations inherited(Class<?> type) {
        return new MappingAnnotations(Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .toArray(AnnotatedElement[]::new));
    }

    Annotation[] all() {
        return all.clone();
    }

    boolean isJpaClass() {
        return hasAny(JPA + "Entity", JPA + "Embeddable", JPA + "MappedSuperclass");
    }

    boolean isJpaEntity() {
        return hasAny(JPA + "Entity");
    }

    boolean isMapped() {
        return isJpaClass() || hasAny(JPA + "Table", RELATIONAL + "Table");
    }

    boolean isId() {
        return isJpaId() || hasAny(DATA + "annotation.Id");
    }

    boolean isJpaId() {
        return hasAny(JPA + "Id", JPA + "EmbeddedId");
    }

    boolean isCreator() {
        return hasAny(DATA + "annotation.PersistenceCreator");
    }

    /** Whether a property is kept in another table, or is not stored. */
    boolean hasNoColumn() {
        return WITHOUT_COLUMN.stream().anyMatch(merged::isPresent);
    }

    boolean isToOne() {
        return hasAny(JPA + "ManyToOne", JPA + "OneToOne");
    }

    /** Empty if it has the default name. */
    String joinColumn() {
        return text(JPA + "JoinColumn", "name");
    }

    boolean joinsOn(String column) {
        String referenced = text(JPA + "JoinColumn", "referencedColumnName");
        return !hasAny(JPA + "JoinColumns") && (referenced.isEmpty() || referenced.equalsIgnoreCase(column));
    }

    boolean isLob() {
        return hasAny(JPA + "Lob");
    }

    boolean isEnumerated() {
        return hasAny(JPA + "Enumerated");
    }

    boolean isEnumeratedValue() {
        return hasAny(JPA + "EnumeratedValue");
    }

    /** The simple name of such an annotation, if there is one. */
    @Nullable
    String onlyForHibernate() {
        return ONLY_FOR_HIBERNATE.stream()
                .filter(name -> hasAny("org.hibernate.annotations." + name))
                .findFirst()
                .orElse(null);
    }

    String discriminatorColumn() {
        String name = text(JPA + "DiscriminatorColumn", "name");
        return name.isEmpty() ? "dtype" : name;
    }

    String discriminatorValue(String className) {
        return Stream.of(text(JPA + "DiscriminatorValue", "value"), text(JPA + "Entity", "name"))
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse(className);
    }

    /** A property's own, as in {@link Overrides#converters}. */
    @Nullable
    Class<?> converter() {
        return overrides().converters().get("");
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

    Overrides overrides() {
        Map<String, String> columns = new HashMap<>();
        merged.stream(JPA + "AttributeOverride").forEach(override -> {
            if (override.asMap(MergedAnnotation.Adapt.ANNOTATION_TO_MAP).get("column") instanceof Map<?, ?> column
                    && column.get("name") instanceof String name
                    && !name.isEmpty()) {
                columns.putIfAbsent(override.getString("name"), name);
            }
        });
        Map<String, Class<?>> converters = new HashMap<>();
        merged.stream(JPA + "Convert").forEach(convert -> {
            if (convert.getBoolean("disableConversion")) {
                converters.putIfAbsent(convert.getString("attributeName"), void.class);
            } else if (convert.hasNonDefaultValue("converter")) {
                converters.putIfAbsent(convert.getString("attributeName"), convert.getClass("converter"));
            }
        });
        return new Overrides(columns, converters);
    }

    private boolean hasAny(String... annotations) {
        return Arrays.stream(annotations).anyMatch(merged::isPresent);
    }

    private String text(String annotation, String attribute) {
        return merged.get(annotation).getValue(attribute, String.class).orElse("");
    }
}
