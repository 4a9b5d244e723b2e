/**
 * What happens on the application's connections: DDL is followed, the context is sent, and commits wake the reader.
 * Start at {@code PostgresSession}.
 */
@NullMarked
package dev.observer.internal.postgres.session;

import org.jspecify.annotations.NullMarked;
