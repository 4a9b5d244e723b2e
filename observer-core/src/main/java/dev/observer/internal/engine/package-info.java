/** Joins a DataSource, its database's capture and the delivery of events. */
@NullMarked
package dev.observer.internal.engine;

import org.jspecify.annotations.NullMarked;
