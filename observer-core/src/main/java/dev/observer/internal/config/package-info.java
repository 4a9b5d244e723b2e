/**
 * The settings and declarations, validated and free of Spring Boot. Start at {@code Settings}.
 */
@NullMarked
package dev.observer.internal.config;

import org.jspecify.annotations.NullMarked;
