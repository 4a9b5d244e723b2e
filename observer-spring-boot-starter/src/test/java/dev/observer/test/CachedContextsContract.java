package dev.observer.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseObserver;
import dev.observer.support.ContractTest;
import dev.observer.support.IndexListener;
import dev.observer.support.OnDatabases;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Two test classes on one database, whose contexts both keep running, as they do in Spring 6's cache. */
@OnDatabases
public class CachedContextsContract extends ContractTest {

    private static volatile String url;

    @JdbcTest(properties = {"spring.flyway.enabled=false", "spring.liquibase.enabled=false"})
    @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
    @AutoConfigureObserver
    @ContextConfiguration(classes = {RecordChangesTest.Application.class, IndexListener.class})
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    static class First {
        @DynamicPropertySource
        static void database(DynamicPropertyRegistry properties) {
            properties.add("spring.datasource.url", () -> url);
            properties.add("observer.postgres.capture", () -> PostgresDatabase.isLogical(url) ? "logical" : "triggers");
        }

        void test() {}
    }

    @TestPropertySource(properties = "another=context")
    static class Second extends First {}

    @Test
    void theContextUnderTestRunsTheDurableListeners() throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        url = database.url();
        // Spring 7 pauses a context only once its class has ended, and these never do.
        TestContextManager first = manager(First.class);
        TestContextManager second = manager(Second.class);

        assertHears(first, new First(), 1);
        assertHears(second, new Second(), 2);
        assertHears(first, new First(), 3);
    }

    private TestContextManager manager(Class<?> test) {
        TestContextManager manager = new TestContextManager(test);
        closing(() -> manager.getTestContext().markApplicationContextDirty(null));
        return manager;
    }

    private static void assertHears(TestContextManager manager, First test, int id) throws Exception {
        Method method = First.class.getDeclaredMethod("test");
        manager.prepareTestInstance(test);
        manager.beforeTestMethod(test, method);
        ApplicationContext context = manager.getTestContext().getApplicationContext();

        context.getBean(JdbcTemplate.class).update("INSERT INTO t VALUES (?, 'a')", id);

        assertThat(context.getBean(DatabaseObserver.class).awaitDelivery(TestApp.TIMEOUT))
                .isTrue();
        assertThat(context.getBean(IndexListener.class).take()).containsExactly("INSERT t {id=" + id + ", v=a}");
        manager.afterTestMethod(test, method, null);
    }
}
