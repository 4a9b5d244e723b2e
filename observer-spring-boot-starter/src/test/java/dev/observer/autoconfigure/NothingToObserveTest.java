package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.DatabaseObserver;
import dev.observer.internal.jdbc.DataSourceProxy;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.Assert;

/** An application that starts without the starter starts with it, as long as it asks for no table. */
class NothingToObserveTest extends DatabaseTest {

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(ObserverAutoConfiguration.class));

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @Test
    void aDataSourceThatCannotBeWrappedIsRefusedOnlyWhenATableIsWanted() {
        ApplicationContextRunner early = runner.withInitializer(context ->
                context.getBeanFactory().registerSingleton("dataSource", new DriverManagerDataSource(database.url())));

        early.run(context -> {
            assertWorks(context.getBean(DataSource.class));
            assertThatThrownBy(() -> context.getBean(DatabaseObserver.class).subscribe(event -> {}, "t"))
                    .hasMessageContaining("created before it could be wrapped");
        });
        early.withPropertyValues("observer.tables=t")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("created before it could be wrapped"));
    }

    static final class FinalPool extends DriverManagerDataSource {
        FinalPool(String url) {
            super(url);
        }
    }

    record UserOfTheClass(FinalPool pool) {}

    @Test
    void aFinalClassIsLeftUnwrappedOnlyIfItIsInjectedAsThat() {
        ApplicationContextRunner withPool = runner.withBean(FinalPool.class, () -> new FinalPool(database.url()));

        withPool.withBean(UserOfTheClass.class).run(context -> {
            assertWorks(context.getBean(UserOfTheClass.class).pool());
            assertThatThrownBy(() -> context.getBean(DatabaseObserver.class).subscribe(event -> {}, "t"))
                    .hasMessageContaining("injected by its class, which is final");
        });
        withPool.run(context -> assertThat(DataSourceProxy.targetOf(context.getBean(DataSource.class)))
                .isInstanceOf(FinalPool.class));
    }

    static class PerRequest {
        @Bean
        @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
        DriverManagerDataSource dataSource() {
            return new DriverManagerDataSource();
        }
    }

    @Test
    void aDataSourceWhoseScopeIsNotThereAtStartUp() {
        ApplicationContextRunner scoped = runner.withUserConfiguration(PerRequest.class);

        scoped.run(context -> assertThat(context).hasNotFailed());
        scoped.withPropertyValues("observer.tables=t")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("scope name 'request'"));
    }

    @Test
    void aLazyDataSourceThatCannotBeCreatedYetIsObservedOnceItCan() {
        AtomicBoolean ready = new AtomicBoolean();
        runner.withConfiguration(AutoConfigurations.of(DataSourceInitializationAutoConfiguration.class))
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withBean(DataSource.class, () -> {
                    Assert.state(ready.get(), "no credentials yet");
                    return new DriverManagerDataSource(database.url());
                })
                .run(context -> {
                    assertThat(context).hasNotFailed();
                    ready.set(true);
                    database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
                    List<String> heard = new CopyOnWriteArrayList<>();
                    DatabaseObserver observer = context.getBean(DatabaseObserver.class);
                    observer.subscribe(event -> heard.add(TestApp.text(event)), "t");
                    new JdbcTemplate(context.getBean(DataSource.class)).update("INSERT INTO t VALUES (1)");

                    assertThat(observer.awaitDelivery(TestApp.TIMEOUT)).isTrue();
                    assertThat(heard).containsExactly("INSERT t {id=1}", "COMMIT 1");
                });
    }

    /** Tells nothing of itself, and hides the driver. */
    static class OpaquePool extends DriverManagerDataSource {
        OpaquePool(String url) {
            super(url);
        }

        public String getJdbcUrl() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection real = super.getConnection();
            return (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("unwrap")) {
                            throw new SQLException("not a wrapper");
                        }
                        return method.invoke(real, arguments);
                    });
        }
    }

    @Test
    void aPoolThatHidesItsDriver() {
        runner.withBean(DataSource.class, () -> new OpaquePool(database.url()))
                .run(context -> assertWorks(context.getBean(DataSource.class)));
    }

    @Test
    void aRouterBetweenKindsOfDatabase() {
        AtomicReference<String> route = new AtomicReference<>("sqlite");
        AbstractRoutingDataSource router = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return route.get();
            }
        };
        router.setTargetDataSources(Map.of(
                "sqlite", new DriverManagerDataSource(database.url()),
                "h2", new DriverManagerDataSource("jdbc:h2:mem:")));

        runner.withBean(DataSource.class, () -> router).run(context -> {
            assertWorks(context.getBean(DataSource.class));
            route.set("h2");
            assertWorks(context.getBean(DataSource.class));
        });
    }

    @Test
    void aBeanOfTheApplicationHasTheNameOfOneOfOurs() {
        runner.withBean(DataSource.class, () -> new DriverManagerDataSource(database.url()))
                .withBean("databaseObserver", String.class, () -> "the application's")
                .run(context -> assertThat(context)
                        .hasSingleBean(DatabaseObserver.class)
                        .getBean("databaseObserver")
                        .isEqualTo("the application's"));
    }

    private static void assertWorks(DataSource dataSource) {
        assertThat(new JdbcTemplate(dataSource).queryForObject("SELECT 1", Integer.class))
                .isOne();
    }
}
