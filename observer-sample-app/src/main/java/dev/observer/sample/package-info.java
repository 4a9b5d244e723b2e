/** A small shop that shows Observer at work. */
@NullMarked
package dev.observer.sample;

import org.jspecify.annotations.NullMarked;
