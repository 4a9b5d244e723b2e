package dev.observer.internal.binding;

import org.jspecify.annotations.Nullable;

/** The column that tells an entity's rows from those of its relatives, and the value that it has for this class. */
record Discriminator(Class<?> type, String column, String value) {

    /** Null unless it is a JPA entity. */
    static @Nullable Discriminator of(Class<?> type) {
        MappingAnnotations own = new MappingAnnotations(type);
        return own.isJpaEntity()
                ? new Discriminator(
                        type,
                        MappingAnnotations.inherited(type).discriminatorColumn(),
                        own.discriminatorValue(type.getSimpleName()))
                : null;
    }

    void require(@Nullable Object stored) {
        if (!String.valueOf(stored).strip().equals(value)) {
            throw new IllegalArgumentException("Column \"" + column + "\" says that this row is no " + type.getName()
                    + ", and without Hibernate its class cannot be found. Read it as that class, or as a record.");
        }
    }
}
