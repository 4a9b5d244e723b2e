/** The JDBC wrappers. They show a {@link dev.observer.internal.jdbc.Session} each call that may write or commit. */
@NullMarked
package dev.observer.internal.jdbc;

import org.jspecify.annotations.NullMarked;
