/** Health, meters and the endpoint. None of them shows row data. */
@NullMarked
package dev.observer.internal.actuator;

import org.jspecify.annotations.NullMarked;
