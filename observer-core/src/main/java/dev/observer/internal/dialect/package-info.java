/**
 * The interfaces through which a database plugs in, for capture, the repository helper, live queries and replicas. Start at
 * {@code Dialect}.
 */
@NullMarked
package dev.observer.internal.dialect;

import org.jspecify.annotations.NullMarked;
