package dev.observer;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean's method that hears committed changes. Its tables are observed, in addition to {@code observer.tables}.
 *
 * <pre>{@code
 * @ChangeListener(tables = "orders", operations = Operation.UPDATE, columns = "status")
 * void on(RowChange change) { ... }
 * }</pre>
 * <p>The method takes a {@link Change} of a record or an entity, one of the event types, or {@link DatabaseEvent} for
 * all of them. A {@code List} of {@code Change} or {@code RowChange} gets batches that may span transactions. A
 * {@code Set} gets the keys of the rows of one table that have changed, as {@link Row}s if they have several columns. With no
 * parameter it means "these tables may have changed", and runs after a commit, a schema change or a gap.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface ChangeListener {

    /**
     * Names or patterns, which may hold property placeholders. By default the table of a {@link Change}'s type, and for
     * other parameters every table that is observed anyway.
     */
    String[] tables() default {};

    /** Names or patterns that this method does not hear. */
    String[] excludeTables() default {};

    /**
     * For a method that takes a {@code Set} of keys: further tables, a change to which names the keys that its row belonged
     * to before and after. Each is joined to the method's table, or to an earlier entry, by a foreign key in either direction.
     * An entry may instead spell its join, as in {@code "visits.pet_id = pets.id"}.
     */
    String[] include() default {};

    /** The row changes to hear. By default all. */
    Operation[] operations() default {};

    /** Hears an update only if it changed one of these columns. Other operations always pass. */
    String[] columns() default {};

    /**
     * A SpEL condition on the event, which is its root and also {@code #event} and the parameter's name. For a list, or
     * with no parameter, it is asked of each row change. Where the method takes a {@link Change}, the parameter's name
     * and {@code #change} stand for that.
     */
    String condition() default "";

    /** The bean name of the DataSource to hear. By default all observed ones. */
    String dataSource() default "";

    /**
     * A name, which makes this a durable listener: it hears every change at least once and in order, across restarts, on
     * one instance at a time. Methods that share a name share its cursor.
     *
     * <p>The cursor moves once the method has returned and a {@code CompletionStage}, {@code Future} or
     * {@code Publisher} that it returns has completed. {@code @Async} has no effect on such a call.
     */
    String durable() default "";

    /** For a durable listener: runs it in a transaction that also saves its cursor, so that its writes to the same database take effect exactly once. */
    boolean transactional() default false;

    /**
     * Hears one change for each row and transaction, in the order in which the rows were first changed: the first
     * {@code before}, the last {@code after}, and nothing if they cancel out. The filters apply to that net change. On one
     * method it holds for all that share its durable name, or its live snapshot.
     */
    boolean coalesce() default false;

    /**
     * First sends the existing rows, between two {@link SnapshotSignal}s, and again after a gap or a migration. A durable listener gets
     * them when it is new. Any other gets them on every instance at each start, as a cache in memory needs.
     */
    boolean snapshot() default false;

    /**
     * For a method that takes a {@link SnapshotSignal}: says that it clears only {@link SnapshotSignal#tables()}. When some
     * tables must be sent again, the listener then gets only those, and not all its tables.
     */
    boolean perTable() default false;

    /**
     * For a durable listener that is not transactional: how many calls it gets at once, as a number or a placeholder. Changes
     * with the same {@link #orderBy} keep their order. A schema change, a truncate, a gap and a snapshot's signals wait for all.
     */
    String concurrency() default "1";

    /**
     * SpEL as in {@link #condition}. Under {@link #concurrency}, changes with equal results keep their order. By default those
     * of one table and primary key do.
     */
    String orderBy() default "";
}
