package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.ChangeContext;
import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** The forms that an application's DataSource bean takes. */
class DataSourceBeanTest {

    @Nested
    class Sqlite extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }
    }

    @Nested
    class Postgres extends Contract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    static HikariDataSource pool(Environment environment) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(environment.getProperty("spring.datasource.url"));
        pool.setMinimumIdle(1);
        return pool;
    }

    static class TransactionAware {
        @Bean
        HikariDataSource pool(Environment environment) {
            return DataSourceBeanTest.pool(environment);
        }

        @Bean
        @Primary
        DataSource dataSource(HikariDataSource pool) {
            return new TransactionAwareDataSourceProxy(pool);
        }
    }

    static class ManagerOfThePool {
        @Bean
        JdbcTransactionManager transactionManager(HikariDataSource pool) {
            return new JdbcTransactionManager(pool);
        }
    }

    static class Transactional extends Ear {
        @ChangeListener(tables = "t", durable = "audit", transactional = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    /** Keeps one instance until it is refreshed, and then destroys that, as Spring Cloud's scope does. */
    static class RefreshScope extends SimpleThreadScope {
        private Object instance;
        private Runnable destruction;

        @Override
        public synchronized Object get(String name, ObjectFactory<?> factory) {
            if (instance == null) {
                instance = factory.getObject();
            }
            return instance;
        }

        @Override
        public void registerDestructionCallback(String name, Runnable callback) {
            destruction = callback;
        }

        synchronized void refresh() {
            instance = null;
            destruction.run();
        }
    }

    static class Refreshable {
        @Bean
        static BeanFactoryPostProcessor refreshScope() {
            return beans -> {
                beans.registerScope("refresh", new RefreshScope());
                // Spring Cloud does so, which keeps every post-processor from the proxy.
                ((AbstractBeanDefinition) beans.getBeanDefinition("dataSource")).setSynthetic(true);
            };
        }

        @Bean
        @Scope(value = "refresh", proxyMode = ScopedProxyMode.TARGET_CLASS)
        HikariDataSource dataSource(Environment environment) {
            return pool(environment);
        }
    }

    static class FromTheContainer {
        @Bean
        static URLClassLoader container() {
            URL[] jars = Stream.of(HikariDataSource.class, org.slf4j.Logger.class)
                    .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                    .toArray(URL[]::new);
            return new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
        }

        @Bean
        DataSource dataSource(URLClassLoader container, Environment environment) throws ClassNotFoundException {
            BeanWrapperImpl pool = new BeanWrapperImpl(container.loadClass(HikariDataSource.class.getName()));
            pool.setPropertyValue("minimumIdle", 1);
            pool.setPropertyValue(
                    "dataSource", new DriverManagerDataSource(environment.getProperty("spring.datasource.url")));
            return (DataSource) pool.getWrappedInstance();
        }
    }

    /** Like Testcontainers' driver, it gives connections whose real URL is not the one that the pool has. */
    public static class StandInDriver implements java.sql.Driver {
        static final String URL = "jdbc:tc:postgis:16:///test";

        @Override
        public Connection connect(String url, Properties properties) throws SQLException {
            return DriverManager.getConnection(properties.getProperty("real"));
        }

        @Override
        public boolean acceptsURL(String url) {
            return url.equals(URL);
        }

        @Override
        public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
            return new DriverPropertyInfo[0];
        }

        @Override
        public int getMajorVersion() {
            return 1;
        }

        @Override
        public int getMinorVersion() {
            return 0;
        }

        @Override
        public boolean jdbcCompliant() {
            return false;
        }

        @Override
        public Logger getParentLogger() {
            return Logger.getGlobal();
        }
    }

    abstract static class Contract extends DatabaseTest {

        @Test
        void aTransactionAwareProxyIsHeardAndKeepsItsTransactions() {
            database.execute("CREATE TABLE other (id INTEGER PRIMARY KEY)");
            TestApp app =
                    startWithTable(TransactionAware.class, PoolMetadataAutoConfiguration.class, "observer.tables=t");
            write(app, 1);
            app.transaction().executeWithoutResult(status -> {
                app.jdbc().update("INSERT INTO t VALUES (2, 'rolled back')");
                closing(app.observer().subscribe(event -> {}, "other"));
                assertThat(app.context()
                                .getBean("observerPoolMetadataProvider", DataSourcePoolMetadataProvider.class)
                                .getDataSourcePoolMetadata(app.bean(DataSource.class))
                                .getActive())
                        .isPositive();
                status.setRollbackOnly();
            });

            assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");
            assertThat(database.jdbc().queryForList("SELECT id FROM t", Integer.class))
                    .containsExactly(1);
        }

        @Test
        void aTransactionAwareProxyWhoseManagerWasGivenThePool() {
            TestApp app = startWithTable(ManagerOfThePool.class, TransactionAware.class, Transactional.class);
            JdbcTemplate onThePool = new JdbcTemplate(app.context().getBean("pool", DataSource.class));
            app.transaction().executeWithoutResult(status -> {
                app.jdbc().update("INSERT INTO t VALUES (8, 'rolled back')");
                onThePool.update("INSERT INTO t VALUES (9, 'rolled back')");
                status.setRollbackOnly();
            });
            try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
                write(app, 1);
            }

            assertThat(app.events(RowChange.class))
                    .map(change -> TestApp.text(change) + change.context())
                    .containsExactly("INSERT t {id=1, v=a}{user=ann}");
            assertThat(app.bean(Transactional.class).take()).hasSize(1);
        }

        @Test
        void aRefreshedPoolIsHeardLikeTheFirst() {
            TestApp app = startWithTable(Refreshable.class);
            RefreshScope scope = (RefreshScope) app.context().getBeanFactory().getRegisteredScope("refresh");
            write(app, 1);
            assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
            HikariDataSource first = app.context().getBean("scopedTarget.dataSource", HikariDataSource.class);

            scope.refresh();
            app.observer().refreshSchema();
            write(app, 2);

            assertThat(first.isClosed()).isTrue();
            assertThat(app.heard()).containsExactly("INSERT t {id=2, v=a}");
            app.close();
            scope.refresh();
        }

        @Test
        void aPoolWhoseClassLoaderCannotSeeSpringKeepsItsClass() throws ClassNotFoundException {
            TestApp app = startWithTable(FromTheContainer.class);
            write(app, 1);

            assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
            assertThat(app.bean(DataSource.class))
                    .isNotInstanceOf(HikariDataSource.class)
                    .isInstanceOf(app.bean(URLClassLoader.class).loadClass(HikariDataSource.class.getName()));
        }

        @Test
        void anUnknownUrlIsAskedWhatItLeadsTo() {
            TestApp app = startWithTable(
                    "spring.datasource.url=" + StandInDriver.URL,
                    "spring.datasource.driver-class-name=" + StandInDriver.class.getName(),
                    "spring.datasource.hikari.data-source-properties.real=" + database.url());
            write(app, 1);

            assertThat(app.bean(HikariDataSource.class).getJdbcUrl()).isEqualTo(StandInDriver.URL);
            assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        }

        private static void write(TestApp app, int id) {
            app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (?, 'a')", id));
        }
    }
}
