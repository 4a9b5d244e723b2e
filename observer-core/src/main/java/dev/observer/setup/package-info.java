/** Observer without Spring Boot. */
@NullMarked
package dev.observer.setup;

import org.jspecify.annotations.NullMarked;
