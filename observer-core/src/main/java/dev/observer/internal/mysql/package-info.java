/**
 * The dialect of MySQL and MariaDB, and the wiring of capture from the binary log. Each sub-package imports only those
 * before it: driver, value, binlog, catalog, log, stream, session. Start at {@code MysqlBackend}.
 */
@NullMarked
package dev.observer.internal.mysql;

import org.jspecify.annotations.NullMarked;
