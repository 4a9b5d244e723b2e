package dev.observer;

import java.util.Map;

/**
 * A bean that attaches values to every change, as {@link ChangeContext} does.
 *
 * <pre>{@code
 * @Bean
 * ChangeContextProvider user() {
 *     return () -> Map.of("user", currentUserName());
 * }
 * }</pre>
 */
@FunctionalInterface
public interface ChangeContextProvider {
    /** Called on the writer's thread before each write, so it must be quick. If it throws, the write goes on without its values. */
    Map<String, String> values();
}
