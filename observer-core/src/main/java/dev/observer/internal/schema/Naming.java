package dev.observer.internal.schema;

/**
 * How a database matches the names that users write.
 *
 * @param ignoresCase whether case never matters; otherwise a name without quotes is folded to lower case
 */
public record Naming(String defaultSchema, boolean ignoresCase, SystemTables system) {

    /** For matching columns, where it does not matter which tables are Observer's own. */
    public Naming(String defaultSchema, boolean ignoresCase) {
        this(defaultSchema, ignoresCase, new SystemTables(""));
    }
}
