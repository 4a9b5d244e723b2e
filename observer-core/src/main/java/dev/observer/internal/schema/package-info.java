/**
 * Names of tables and layouts, which say what columns an event has. SystemTables alone knows which tables are
 * Observer's own. Start at {@code Layout}.
 */
@NullMarked
package dev.observer.internal.schema;

import org.jspecify.annotations.NullMarked;
