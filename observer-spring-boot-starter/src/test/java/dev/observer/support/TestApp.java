package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DatabaseObserver;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.autoconfigure.ObserverAutoConfiguration;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.sql.DataSource;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcClientAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ObjectUtils;

/** A running Boot application with the starter. It observes {@code *} unless told otherwise, and records all events. */
public final class TestApp implements AutoCloseable {

    public static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final ConfigurableApplicationContext context;
    private final Recorder recorder;

    /** Each setting is a {@code name=value} property, a configuration class, or a bean. */
    public TestApp(String url, Object... settings) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Recorder.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .logStartupInfo(false)
                .properties(
                        "spring.datasource.url=" + url,
                        "spring.datasource.hikari.minimum-idle=1",
                        "spring.flyway.enabled=false",
                        "logging.level.root=warn",
                        "observer.tables=*");
        if (PostgresDatabase.isLogical(url)) {
            builder.properties("observer.postgres.capture=logical");
        }
        for (Object setting : settings) {
            if (setting instanceof String property) {
                builder.properties(property);
            } else if (setting instanceof Class<?> source) {
                builder.sources(source);
            } else {
                builder.initializers(starting -> starting.getBeanFactory()
                        .registerSingleton(setting.getClass().getName(), setting));
            }
        }
        builder.application()
                .setListeners(builder.application().getListeners().stream()
                        .<ApplicationListener<?>>map(listener ->
                                listener instanceof LoggingApplicationListener ? new LoggingInTurn() : listener)
                        .toList());
        context = builder.sources(Infrastructure.class).run();
        recorder = context.getBean(Recorder.class);
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public DatabaseObserver observer() {
        return bean(DatabaseObserver.class);
    }

    public DurableConsumers consumers() {
        return bean(DurableConsumers.class);
    }

    public DurableConsumers.Status status(String consumer) {
        return consumers().list().stream()
                .filter(status -> status.name().equals(consumer))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no consumer " + consumer));
    }

    /** Waits until the consumer is in this state, for a reason with these words. */
    public void awaitState(String consumer, DurableConsumers.State state, String... words) {
        eventually(() -> {
            DurableConsumers.Status status = status(consumer);
            assertThat(status.state() + " " + status.reason())
                    .startsWith(state.name())
                    .contains(ObjectUtils.addObjectToArray(words, ""));
        });
    }

    /** For a test that reads the log without starting one of these, since the last one's levels outlive it. */
    public static void logWarnings() {
        LoggingSystem.get(TestApp.class.getClassLoader()).setLogLevel("dev.observer", LogLevel.WARN);
    }

    public static void eventually(ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(TIMEOUT)
                .untilAsserted(assertion);
    }

    public JdbcTemplate jdbc() {
        return bean(JdbcTemplate.class);
    }

    public TransactionTemplate transaction() {
        return new TransactionTemplate(bean(PlatformTransactionManager.class));
    }

    public Connection connect() throws SQLException {
        return bean(DataSource.class).getConnection();
    }

    /** Runs statements on one pooled connection. */
    public void execute(String... statements) {
        try (Connection connection = connect()) {
            Sql.run(connection, statements);
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    public void awaitDelivery() {
        assertThat(observer().awaitDelivery(TIMEOUT)).as("delivery in time").isTrue();
    }

    /** The events since the last call, once all that was committed has been delivered. */
    public List<DatabaseEvent> events() {
        awaitDelivery();
        return eventsSoFar();
    }

    public <T> List<T> events(Class<T> type) {
        return events().stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The events since the last call, without waiting. */
    public List<DatabaseEvent> eventsSoFar() {
        List<DatabaseEvent> events = new ArrayList<>();
        recorder.events.drainTo(events);
        return events;
    }

    /** As {@link #events()}, but as text and without the change sets. */
    public List<String> heard() {
        return events().stream()
                .filter(event -> !(event instanceof ChangeSet))
                .map(TestApp::text)
                .toList();
    }

    /** As {@link #heard()}, and without the schema changes. */
    public List<String> heardRows() {
        return events().stream()
                .filter(event -> event instanceof RowChange || event instanceof ChangesMissed)
                .map(TestApp::text)
                .toList();
    }

    public static String text(DatabaseEvent event) {
        String tables = String.join(" ", new TreeSet<>(event.tables()));
        if (event instanceof RowChange change) {
            return change.operation() + " " + tables + (change.before() == null ? "" : " " + change.before())
                    + (change.after() == null ? "" : " " + change.after());
        }
        if (event instanceof SchemaChange change) {
            return change.kind() + " " + tables + " " + change.columnsAfter();
        }
        if (event instanceof SnapshotSignal signal) {
            return signal.kind() + " " + tables;
        }
        return event instanceof ChangeSet set
                ? (set.last() ? "COMMIT " : "PART ") + set.changes().size()
                : "MISSED " + tables;
    }

    @Override
    public void close() {
        context.close();
    }

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceInitializationAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        TransactionAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class,
        JdbcClientAutoConfiguration.class,
        FlywayAutoConfiguration.class,
        ObserverAutoConfiguration.class
    })
    public static class Infrastructure {}

    /** Applications that start at once would corrupt the one logger context, for the rest of the JVM's life. */
    private static final class LoggingInTurn extends LoggingApplicationListener {
        @Override
        public void onApplicationEvent(ApplicationEvent event) {
            synchronized (LoggingInTurn.class) {
                super.onApplicationEvent(event);
            }
        }
    }

    static class Recorder {

        private final BlockingQueue<DatabaseEvent> events = new LinkedBlockingQueue<>();

        private final boolean recording;

        Recorder(Environment environment) {
            recording = environment.getProperty("test.record", Boolean.class, true);
        }

        @EventListener
        void on(DatabaseEvent event) {
            if (recording) {
                events.add(event);
            }
        }
    }
}
