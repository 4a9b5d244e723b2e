/**
 * Health, meters and the endpoint. Only the endpoint can show row data, of failing and parked events, and only where
 * {@code show-values} allows it. Start at {@code ObserverEndpoint}.
 */
@NullMarked
package dev.observer.internal.actuator;

import org.jspecify.annotations.NullMarked;
