package dev.observer.internal.binding;

import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Finds the mapping for {@code Row.as}. A row belongs to no application, and an entity's annotations do not show an
 * {@code autoApply} converter or a naming strategy, so each running application offers its own mappings here.
 */
public final class TypeMappings {

    private static final Deque<Provider> PROVIDERS = new ConcurrentLinkedDeque<>();
    private static final Map<Class<?>, Annotated> ANNOTATED = new ConcurrentReferenceHashMap<>();

    /** Knows the entities of one application. */
    public interface Provider {
        @Nullable
        TypeMapping find(Class<?> entity);
    }

    private static final class Annotated {
        private final Class<?> type;
        private final boolean entity;
        private volatile @Nullable TypeMapping mapping;

        Annotated(Class<?> type) {
            this.type = type;
            this.entity = isEntity(type);
        }

        // Late, since the annotations of an entity that a provider maps need not be of any use.
        TypeMapping mapping() {
            TypeMapping made = mapping;
            if (made == null) {
                made = new RowBinder(type, Conversion.NONE);
                mapping = made;
            }
            return made;
        }
    }

    private TypeMappings() {}

    /** The latest provider is asked first. */
    public static void add(Provider provider) {
        PROVIDERS.addFirst(provider);
    }

    public static void remove(Provider provider) {
        PROVIDERS.remove(provider);
    }

    public static boolean isEntity(Class<?> type) {
        return new MappingAnnotations(type).isJpaEntity();
    }

    public static TypeMapping of(Class<?> type) {
        Annotated annotated = ANNOTATED.computeIfAbsent(type, Annotated::new);
        if (annotated.entity) {
            for (Provider provider : PROVIDERS) {
                TypeMapping mapping = provider.find(type);
                if (mapping != null) {
                    return mapping;
                }
            }
        }
        return annotated.mapping();
    }
}
