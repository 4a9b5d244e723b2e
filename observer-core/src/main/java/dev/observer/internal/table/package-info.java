/** Reading and writing the application's own tables, in terms that hold for every database. */
@NullMarked
package dev.observer.internal.table;

import org.jspecify.annotations.NullMarked;
