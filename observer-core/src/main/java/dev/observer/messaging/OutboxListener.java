package dev.observer.messaging;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean's method that hears the {@link Outbox}'s messages of its parameter's type: a concrete class, or a sealed
 * type for all that it permits. A second parameter may take the {@link Envelope}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface OutboxListener {
    /**
     * A name, with which it hears each message at least once and in order, on one instance at a time. Without one it
     * hears, on every instance, what is published while that runs. Methods that share a name share its cursor.
     */
    String durable() default "";

    /** For a durable name that is new: the text of the position to start after. By default it starts at the oldest message that is kept. */
    String after() default "";

    /**
     * For a durable listener: how many calls it gets at once, as a number or a placeholder. Only messages that were published
     * with the same key then keep their order.
     */
    String concurrency() default "1";
}
