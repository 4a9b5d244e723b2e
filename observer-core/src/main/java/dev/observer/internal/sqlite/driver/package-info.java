/**
 * Runs our SQL below the driver's JDBC layer, and copes with its locks, batches and times. Start at
 * {@code RawConnection}.
 */
@NullMarked
package dev.observer.internal.sqlite.driver;

import org.jspecify.annotations.NullMarked;
