package dev.observer.internal.selection;

/** A column under its present name, and the entry of {@code exclude-columns} that keeps it out while anyone has that entry. */
public record ExcludedColumn(String column, String entry) {}
