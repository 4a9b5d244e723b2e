/**
 * Installs and upgrades Observer's schema, and keeps the triggers in step with the claims. The SQL scripts are
 * resources of this package. Start at {@code PostgresInstaller}.
 */
@NullMarked
package dev.observer.internal.postgres.install;

import org.jspecify.annotations.NullMarked;
