/**
 * The helper that stamps updated_at and created_at. Start at {@code JdbcStampingRepository}.
 */
@NullMarked
package dev.observer.internal.repository;

import org.jspecify.annotations.NullMarked;
