/**
 * Reads any database's stored log, decides what is a gap, and schedules pruning and claims. A database supplies facts
 * through ChangeLog. Start at {@code LogFeed}.
 */
@NullMarked
package dev.observer.internal.log;

import org.jspecify.annotations.NullMarked;
