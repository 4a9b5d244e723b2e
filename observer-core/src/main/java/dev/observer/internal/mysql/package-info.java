/** MySQL and MariaDB, on which only the repository helper works. */
@NullMarked
package dev.observer.internal.mysql;

import org.jspecify.annotations.NullMarked;
