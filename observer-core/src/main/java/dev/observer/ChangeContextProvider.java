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
    /**
     * Called on the application's thread before each statement that may write, which a query may too, so it must be
     * quick. If it throws, the statement goes on without its values.
     */
    Map<String, String> values();
}
