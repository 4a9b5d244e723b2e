package dev.observer.internal.mysql.stream;

import dev.observer.internal.entry.Entry;

/** An entry, with the number of the last marker before its transaction. */
public record MarkedEntry(Entry entry, long marker) {}
