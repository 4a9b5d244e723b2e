/** The outbox and the inbox: tables that the pipeline captures, and consumers of those. */
@NullMarked
package dev.observer.internal.messaging;

import org.jspecify.annotations.NullMarked;
