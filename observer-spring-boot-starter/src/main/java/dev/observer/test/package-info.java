/** Test support. It needs AssertJ, and for {@link dev.observer.test.RecordChanges} spring-test. */
@NullMarked
package dev.observer.test;

import org.jspecify.annotations.NullMarked;
