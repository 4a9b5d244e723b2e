/** Just enough lexing to split SQL text into statements and tell their kinds apart. */
@NullMarked
package dev.observer.internal.sql;

import org.jspecify.annotations.NullMarked;
