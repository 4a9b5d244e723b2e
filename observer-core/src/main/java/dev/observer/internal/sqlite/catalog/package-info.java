/**
 * The schemas of a connection's databases, as they are and as listeners know them. Start at {@code SqliteCatalog}.
 */
@NullMarked
package dev.observer.internal.sqlite.catalog;

import org.jspecify.annotations.NullMarked;
