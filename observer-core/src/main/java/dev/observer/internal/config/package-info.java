/** What the user asked for, parsed and checked. */
@NullMarked
package dev.observer.internal.config;

import org.jspecify.annotations.NullMarked;
