/** Capture on PostgreSQL: triggers write to a log table, a sequencer numbers its transactions, and every instance reads it. */
@NullMarked
package dev.observer.internal.postgres;

import org.jspecify.annotations.NullMarked;
