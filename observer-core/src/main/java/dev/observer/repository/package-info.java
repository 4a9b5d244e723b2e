/** A small repository helper whose every write stamps {@code updated_at}. */
@NullMarked
package dev.observer.repository;

import org.jspecify.annotations.NullMarked;
