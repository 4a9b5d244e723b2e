package dev.observer.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Switches Observer on in a slice such as {@code @JdbcTest} or {@code @DataJpaTest}: the starter's beans exist, and the
 * listeners that the test imports are called. Events and messages need SQLite or PostgreSQL.
 *
 * <pre>{@code
 * @DataJpaTest
 * @AutoConfigureTestDatabase(replace = Replace.NONE)
 * @AutoConfigureObserver
 * @Import(SearchIndex.class)
 * class SearchIndexTest { ... }
 * }</pre>
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration
public @interface AutoConfigureObserver {}
