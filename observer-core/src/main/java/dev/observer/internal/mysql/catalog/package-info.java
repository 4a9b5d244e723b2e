/**
 * What is known of tables: from the server's catalog, and from the text of DDL. Start at {@link
 * dev.observer.internal.mysql.catalog.TableDefinition}.
 */
@NullMarked
package dev.observer.internal.mysql.catalog;

import org.jspecify.annotations.NullMarked;
