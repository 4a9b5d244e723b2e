package dev.observer.internal.schema;

/**
 * How a database matches the names that users write.
 *
 * @param ignoresCase whether case never matters; otherwise a name without quotes is folded to lower case
 */
public record Naming(String defaultSchema, boolean ignoresCase) {}
