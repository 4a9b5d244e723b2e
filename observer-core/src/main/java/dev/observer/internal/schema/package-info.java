/** Tables, their names and their shapes, in terms that hold for every database. */
@NullMarked
package dev.observer.internal.schema;

import org.jspecify.annotations.NullMarked;
