/**
 * Converts a row's values to the types that a caller asks for, and fills records and beans with them. The API's {@code
 * Row} uses it, so it imports nothing else of Observer's. Start at {@code RowValues}.
 */
@NullMarked
package dev.observer.internal.binding;

import org.jspecify.annotations.NullMarked;
