package dev.observer.messaging;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the method that handles the {@link Inbox}'s messages of its parameter's type. It runs on one instance, in a
 * transaction that also completes the message. A second parameter may take the {@link Envelope}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface InboxListener {
    /**
     * How many messages are handled at once, as a number or a placeholder. Each call holds a connection of the pool. All
     * methods must agree. SQLite has one writer, and so handles one at a time whatever this says.
     */
    String concurrency() default "1";
}
