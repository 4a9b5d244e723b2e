/**
 * MySQL's part in the relay: from the binary log's events to entries, and from those to the stored log. Start at {@link
 * dev.observer.internal.mysql.stream.MysqlElection}.
 */
@NullMarked
package dev.observer.internal.mysql.stream;

import org.jspecify.annotations.NullMarked;
