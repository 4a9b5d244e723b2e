/**
 * Capture by logical decoding: one instance reads a replication slot and stores packed transactions in the log. Start at
 * {@code LogicalCapture}. The switching itself is in {@code relay.sql}, and the moving of tables in {@code publish.sql}.
 */
@NullMarked
package dev.observer.internal.postgres.logical;

import org.jspecify.annotations.NullMarked;
