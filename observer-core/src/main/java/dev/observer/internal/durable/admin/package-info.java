/**
 * What an operator sees of durable consumers, and can do to them. Start at {@code ConsumerAdmin}.
 */
@NullMarked
package dev.observer.internal.durable.admin;

import org.jspecify.annotations.NullMarked;
