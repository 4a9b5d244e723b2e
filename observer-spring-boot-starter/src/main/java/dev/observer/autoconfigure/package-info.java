/** Spring Boot's auto-configuration of Observer. */
@NullMarked
package dev.observer.autoconfigure;

import org.jspecify.annotations.NullMarked;
