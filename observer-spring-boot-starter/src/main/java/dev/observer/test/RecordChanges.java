package dev.observer.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.test.context.TestExecutionListeners;

/**
 * Gives a Spring test a {@link ChangeRecorder} bean that starts afresh for each test method. In a slice such as
 * {@code @JdbcTest} or {@code @DataJpaTest} it also switches Observer on.
 *
 * <pre>{@code
 * @SpringBootTest
 * @RecordChanges("orders")
 * class OrdersTest {
 *     @Test
 *     void placesAnOrder(@Autowired Orders orders, @Autowired ChangeRecorder changes) {
 *         orders.place("tea");
 *         assertThat(changes).hasInserted("orders", Map.of("product", "tea"));
 *     }
 * }
 * }</pre>
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration
@TestExecutionListeners(
        listeners = RecordingListener.class,
        mergeMode = TestExecutionListeners.MergeMode.MERGE_WITH_DEFAULTS)
public @interface RecordChanges {
    /** Names or patterns of tables. By default all of the default schema. */
    String[] value() default "*";
}
