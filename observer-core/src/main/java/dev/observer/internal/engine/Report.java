package dev.observer.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * How an engine is doing. It holds no row data.
 *
 * @param capturing whether it is running, and has something to observe in a database that it supports
 * @param trouble what is wrong with capture or with reading, if anything
 * @param waiting the transactions, or parts of one, that wait for live listeners
 */
public record Report(boolean capturing, @Nullable String trouble, long waiting) {}
