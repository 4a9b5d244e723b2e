/**
 * MySQL and MariaDB, for the repository helper. Start at {@code MysqlDialect}.
 */
@NullMarked
package dev.observer.internal.mysql;

import org.jspecify.annotations.NullMarked;
