/**
 * The binary log as a stream of events, with no knowledge of what is observed. Start at {@link
 * dev.observer.internal.mysql.binlog.CommittedEvents}.
 */
@NullMarked
package dev.observer.internal.mysql.binlog;

import org.jspecify.annotations.NullMarked;
