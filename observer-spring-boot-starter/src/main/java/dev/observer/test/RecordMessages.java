package dev.observer.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/**
 * Gives a Spring test an {@code Outbox} and an {@code Inbox} in memory, and a {@link MessageRecorder}. They work on any
 * database and with {@code observer.enabled=false}, start afresh for each test method, and call no listener.
 *
 * <pre>{@code
 * @SpringBootTest
 * @RecordMessages
 * class OrdersTest {
 *     @Test
 *     void announcesAnOrder(@Autowired Orders orders, @Autowired MessageRecorder messages) {
 *         orders.place("tea");
 *         assertThat(messages.published(OrderPlaced.class)).containsExactly(new OrderPlaced("tea"));
 *     }
 * }
 * }</pre>
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration
public @interface RecordMessages {}
