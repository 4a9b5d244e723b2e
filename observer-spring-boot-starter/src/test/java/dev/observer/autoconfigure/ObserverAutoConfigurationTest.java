package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.internal.config.Settings;
import dev.observer.internal.flyway.FlywayPostProcessor;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.transaction.event.TransactionalEventListener;
import org.sqlite.SQLiteConnection;

@ExtendWith(OutputCaptureExtension.class)
class ObserverAutoConfigurationTest extends DatabaseTest {

    private ApplicationContextRunner runner;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @BeforeEach
    void createRunner() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        runner = new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(DataSourceAutoConfiguration.class, ObserverAutoConfiguration.class))
                .withPropertyValues("spring.datasource.url=" + database.url(), "observer.tables=t");
    }

    @Test
    void keepsThePoolsClassItsUnwrapAndItsClosing() throws SQLException {
        TestApp app = start();
        HikariDataSource pool = app.bean(HikariDataSource.class);
        try (Connection connection = pool.unwrap(HikariDataSource.class).getConnection();
                Statement statement = connection.createStatement()) {
            assertThat(connection.unwrap(SQLiteConnection.class)).isNotNull();
            assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
            assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
            assertThat(statement.executeQuery("SELECT 1").getStatement().getConnection())
                    .isSameAs(connection);
            statement.execute("INSERT INTO t VALUES (1, 'a')");
        }
        assertThat(app.heard()).hasSize(1);
        assertThat(pool.getHikariPoolMXBean()).isInstanceOf(HikariPool.class);

        app.close();
        assertThat(pool.isClosed()).isTrue();
    }

    static class PoolStarter {
        PoolStarter(DataSource dataSource) throws SQLException {
            dataSource.getConnection().close();
        }
    }

    @Test
    void keepsPoolMetrics() {
        // Boot leaves the gauge out unless the pool is running when the meters are bound.
        runner.withBean(SimpleMeterRegistry.class)
                .withBean(PoolStarter.class)
                .withPropertyValues("observer.schema-check-interval=1h")
                .withConfiguration(AutoConfigurations.of(
                        PoolMetadataAutoConfiguration.class,
                        MetricsAutoConfiguration.class,
                        DataSourcePoolMetricsAutoConfiguration.class))
                .run(context -> {
                    closing(context.getBean(DataSource.class).getConnection());
                    MeterRegistry meters = context.getBean(MeterRegistry.class);
                    assertThat(meters.get("jdbc.connections.active").gauge().value())
                            .isEqualTo(1);
                    assertThat(meters.get("hikaricp.connections.max").gauge().value())
                            .isEqualTo(10);
                });
    }

    @Test
    void leavesEverythingAloneWhenDisabled() {
        runner.withPropertyValues("observer.enabled=false").run(context -> {
            assertThat(context).doesNotHaveBean(DatabaseObserver.class);
            assertThat(context.getBean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
        });
    }

    @Test
    void leavesAnUnsupportedDatabaseAloneWithOneWarning(CapturedOutput output) {
        TestApp app = closing(new TestApp("jdbc:h2:mem:unsupported"));
        app.execute("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
        app.observer().subscribe(event -> {}, "t").close();
        app.observer().refreshSchema();

        assertThat(app.bean(DataSource.class)).isExactlyInstanceOf(HikariDataSource.class);
        assertThat(app.heard()).isEmpty();
        assertThat(output.getAll()).containsOnlyOnce("WARN").contains("does not support");
    }

    @Test
    void findsOutAtTheFirstConnectionThatADatabaseIsUnsupported(CapturedOutput output) {
        TestApp.logWarnings();
        runner.withBean(
                        DataSource.class,
                        () -> new DelegatingDataSource(new DriverManagerDataSource("jdbc:h2:mem:hidden")))
                .run(context -> {
                    assertThat(closing(context.getBean(DataSource.class).getConnection()))
                            .isInstanceOf(org.h2.jdbc.JdbcConnection.class);
                    assertThat(output.getAll()).containsOnlyOnce("does not support H2");
                });
    }

    @Test
    void startsWithoutADataSource() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(ObserverAutoConfiguration.class))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(DatabaseObserver.class));
    }

    @Test
    void startsWithoutFlywayAndWithoutBootsJdbcModule() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(ObserverAutoConfiguration.class))
                .withClassLoader(new FilteredClassLoader("org.flywaydb", "org.springframework.boot.jdbc"))
                .withBean(DataSource.class, () -> new DriverManagerDataSource(database.url()))
                .run(context -> assertThat(context)
                        .hasSingleBean(DatabaseObserver.class)
                        .doesNotHaveBean(FlywayPostProcessor.class));
    }

    @Test
    void installsNothingAndStartsNoThreadWithNoTableToObserve(CapturedOutput output) {
        TestApp app = start("observer.tables=");
        assertThat(app.bean(HikariDataSource.class).isRunning()).isFalse();
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.jdbc().queryForList("SELECT * FROM sqlite_temp_master")).isEmpty();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("observer"));
        assertThat(output).contains("no table is observed");
    }

    static class OfSecond {

        final List<String> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(dataSource = "second")
        void on(RowChange change) {
            heard.add(change.dataSource());
        }
    }

    @Test
    void observesEachListedDataSource() {
        twoDataSources()
                .withPropertyValues("observer.data-sources=first,second")
                .withBean(OfSecond.class)
                .run(context -> {
                    for (String name : List.of("first", "second")) {
                        new JdbcTemplate(context.getBean(name, DataSource.class))
                                .update("INSERT INTO t (v) VALUES ('a')");
                        assertThat(BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                                                context.getAutowireCapableBeanFactory(), DatabaseObserver.class, name)
                                        .awaitDelivery(TestApp.TIMEOUT))
                                .isTrue();
                    }
                    assertThat(context.getBean(OfSecond.class).heard).containsExactly("second");
                });
    }

    @Test
    void refusesToGuessAmongDataSources() {
        twoDataSources()
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("none of the DataSources [first, second] is the primary one"));
    }

    private ApplicationContextRunner twoDataSources() {
        return runner.withBean("first", DataSource.class, () -> new DriverManagerDataSource(database.url()))
                .withBean("second", DataSource.class, () -> new DriverManagerDataSource(database.url()));
    }

    @Test
    void readsListsFromEnvironmentVariables() {
        database.execute("CREATE TABLE u (id INTEGER)");
        ApplicationContextInitializer<ConfigurableApplicationContext> variables = context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        "test-systemEnvironment",
                        Map.of("OBSERVER_TABLES", "t, u,", "OBSERVER_EXCLUDE_COLUMNS", "t.v")));
        runner.withInitializer(variables).run(context -> {
            List<String> heard = new CopyOnWriteArrayList<>();
            context.getBean(DatabaseObserver.class).subscribe(event -> heard.add(TestApp.text(event)));
            new JdbcTemplate(context.getBean(DataSource.class))
                    .batchUpdate("INSERT INTO t VALUES (1, 'a')", "INSERT INTO u VALUES (2)");
            await().untilAsserted(() -> assertThat(heard).contains("INSERT t {id=1}", "INSERT u {id=2}"));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            observer.prefix=My-Prefix           | observer.prefix is "My-Prefix"    | lower-case letters
            observer.prefix=pg_mine             | belongs to the database           | Choose another
            observer.tables=a.b.c               | observer.tables has "a.b.c"       | schema.table
            observer.exclude-columns=password   | observer.exclude-columns has      | table.column
            observer.exclude-columns=absent.v   | there is no such table            | present name
            observer.exclude-column=t.v         | "observer.exclude-columns"?       | Correct or remove
            observer.exclude-columns.t=v        | is not one of Observer's          | A list is written
            observer.poll-interval=0s           | observer.poll-interval is 0ms     | 1ms or more
            observer.delivery.max-batch-size=0  | max-batch-size is 0               | 1 or more
            observer.data-sources=datasource    | Did you mean "dataSource"?        | names of the application's
            """)
    void explainsABadProperty(String property, String cause, String remedy, CapturedOutput output) {
        assertExplained(property, cause, remedy, output);
    }

    @Test
    void takesAnEmptySettingForItsDefault() {
        runner.withPropertyValues(
                        "observer.sqlite.durable=",
                        "observer.sqlite.other-writers=${UNSET:}",
                        "observer.poll-interval=",
                        "observer.delivery.buffer-size=")
                .run(context -> assertThat(PropertiesBinder.bind(context.getEnvironment()))
                        .usingRecursiveComparison()
                        .comparingOnlyFields("sqlite", "pollInterval", "delivery")
                        .isEqualTo(PropertiesBinder.bind(new StandardEnvironment())));
    }

    static class WrongParameter {
        @ChangeListener
        void on(List<String> changes) {}
    }

    static class NeverFires {
        @TransactionalEventListener
        void on(RowChange change) {}
    }

    static class BadCondition {
        @ChangeListener(condition = "a ==")
        void on(RowChange change) {}
    }

    static Stream<Arguments> badListeners() {
        return Stream.of(
                Arguments.of(
                        WrongParameter.class,
                        "WrongParameter.on has parameters that no event can fill",
                        "Give it one Change<T>, RowChange"),
                Arguments.of(NeverFires.class, "NeverFires.on would never run", "Use @EventListener"),
                Arguments.of(BadCondition.class, "is not valid SpEL", "Write it as in"),
                Arguments.of(OfSecond.class, "names the DataSource \"second\"", "observer.data-sources"));
    }

    @ParameterizedTest
    @MethodSource("badListeners")
    void explainsABadListener(Class<?> listener, String cause, String remedy, CapturedOutput output) {
        assertExplained(listener, cause, remedy, output);
    }

    private void assertExplained(Object setting, String cause, String remedy, CapturedOutput output) {
        assertThatThrownBy(() -> start(setting)).isInstanceOf(RuntimeException.class);

        assertThat(output.getAll())
                .containsSubsequence("APPLICATION FAILED TO START", "Description:", cause, "Action:", remedy);
    }

    @Test
    void describesEveryPropertyForTheIde() throws IOException {
        String metadata = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        List<String> keys = PropertiesBinder.keys().toList();

        assertThat(keys)
                .contains("observer.tables", "observer.delivery.spill-size")
                .allSatisfy(key -> assertThat(metadata)
                        .containsPattern("\"name\": \"" + key + "\",\\s+\"type\": \"[^\"]+\",\\s+\"description\""));
    }

    @Test
    void theDefaultsWithoutBootAreThoseOfTheProperties() {
        Settings bound = PropertiesBinder.bind(new MockEnvironment()).toSettings();
        Settings defaults = Settings.defaults(bound.selection(), bound.prefix());
        assertThat(defaults)
                .usingRecursiveComparison()
                .ignoringFields("retries")
                .isEqualTo(bound);
        assertThat(defaults.retry("any")).isEqualTo(bound.retry("any"));
    }
}
