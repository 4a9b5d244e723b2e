package dev.observer.repository;

import dev.observer.Row;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's rows in the caller's transaction, and sets {@code updated_at} in the same statement.
 *
 * <p>Values are a {@code Map}, a {@link Row}, a record or a bean. The stamps among them are ignored, and so are
 * generated columns. An id is a value, or a {@code Map} or {@code Row} for a composite key. A mistake such as an unknown
 * column gives an {@link org.springframework.dao.InvalidDataAccessApiUsageException} before anything is written.
 */
public interface StampingRepository {

    /** Inserts a row, with {@code created_at} too, and returns it. A null key is left to the database. */
    Row insert(Object values);

    /** Returns how many rows had this id. */
    int update(Object id, Object values);

    /**
     * Updates the row if its {@code updated_at} is still the one in the values, and returns it with a later one.
     *
     * @throws org.springframework.dao.OptimisticLockingFailureException if the row has been changed or deleted
     */
    Row updateIfUnchanged(Object id, Object values);

    /**
     * Updates the rows that meet a condition, and returns how many did.
     *
     * @param where SQL without the word WHERE, with a {@code ?} for each argument
     */
    int updateWhere(Object values, String where, @Nullable Object... args);

    /** Updates each row by the primary key among its values, in one JDBC batch, and returns how many were found. */
    int updateAll(Collection<?> rows);

    /** Inserts the row, or updates the one that has its primary key. */
    void upsert(Object values);

    /** Sets only {@code updated_at}, and returns how many rows had this id. */
    int touch(Object id);

    Optional<Row> findById(Object id);

    /** Returns how many rows had this id. */
    int delete(Object id);
}
