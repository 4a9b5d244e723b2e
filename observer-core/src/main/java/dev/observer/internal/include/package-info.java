/**
 * Finds the keys of the root table that changes to it, and to the tables joined to it, concern. {@link
 * dev.observer.internal.include.Includes} is what a listener has declared, {@link dev.observer.internal.include.Joins}
 * what the catalog makes of that, and {@link dev.observer.internal.include.ChangedRoots} gathers a batch.
 */
@NullMarked
package dev.observer.internal.include;

import org.jspecify.annotations.NullMarked;
