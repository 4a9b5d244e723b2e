/**
 * One connection's TEMP triggers, and the TEMP log that they write to. Start at {@code TriggerInstaller}.
 */
@NullMarked
package dev.observer.internal.sqlite.trigger;

import org.jspecify.annotations.NullMarked;
