/**
 * Connections to MySQL and MariaDB, through either JDBC driver. Start at {@link
 * dev.observer.internal.mysql.driver.MysqlConnection}.
 */
@NullMarked
package dev.observer.internal.mysql.driver;

import org.jspecify.annotations.NullMarked;
