/** Live queries. */
@NullMarked
package dev.observer.internal.query;

import org.jspecify.annotations.NullMarked;
