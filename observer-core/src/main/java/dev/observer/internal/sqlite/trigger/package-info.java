/**
 * One connection's TEMP triggers, and the TEMP log that they write to. Start at {@code TriggerInstaller}.
 * In durable mode, {@code StoredTriggers} also watch for other programs' writes.
 */
@NullMarked
package dev.observer.internal.sqlite.trigger;

import org.jspecify.annotations.NullMarked;
