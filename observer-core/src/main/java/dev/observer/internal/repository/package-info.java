/** The repository helper. */
@NullMarked
package dev.observer.internal.repository;

import org.jspecify.annotations.NullMarked;
