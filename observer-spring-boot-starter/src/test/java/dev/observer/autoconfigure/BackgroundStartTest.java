package dev.observer.autoconfigure;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.Outage;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What a start in the background does with several DataSources, and with one that is slow to connect. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BackgroundStartTest extends DatabaseTest {

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(ObserverAutoConfiguration.class))
            .withPropertyValues("observer.startup=Background", "observer.tables=*");

    static class Totals extends Ear {
        @ChangeListener(columns = "total")
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Durable {
        @ChangeListener(tables = "orders", durable = "new")
        void on(RowChange change) {}
    }

    /** Runs something before its nth connection. */
    static class Slow extends DriverManagerDataSource {
        private final AtomicInteger left;
        private final Runnable delay;

        Slow(String url, int nth, Runnable delay) {
            super(url);
            this.left = new AtomicInteger(nth);
            this.delay = delay;
        }

        @Override
        public Connection getConnection() throws SQLException {
            if (left.decrementAndGet() == 0) {
                delay.run();
            }
            return super.getConnection();
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @Test
    void asksAllAtOnceAndStartsThoseThatAnswer() throws Exception {
        database.execute("CREATE TABLE orders (id INTEGER)");
        SqliteDatabase billing = closing(new SqliteDatabase());
        billing.execute("CREATE TABLE invoices (total INTEGER)");
        Outage outage = closing(Outage.of(billing));
        Phaser both = new Phaser(2);
        Totals totals = new Totals();
        runner.withBean("shop", DataSource.class, () -> new Slow(database.url(), 1, both::arriveAndAwaitAdvance))
                .withBean("billing", DataSource.class, () -> new Slow(outage.url(), 1, both::arriveAndAwaitAdvance))
                .withBean(Totals.class, () -> totals)
                .withPropertyValues("observer.data-sources=shop,billing")
                .run(context -> {
                    new JdbcTemplate(context.getBean("shop", DataSource.class)).update("INSERT INTO orders VALUES (1)");
                    totals.expect("INSERT orders {id=1}");
                    HealthIndicator health = context.getBean(HealthIndicator.class);
                    assertThat(health.health(true).toString()).startsWith("DOWN");

                    outage.end();
                    new JdbcTemplate(context.getBean("billing", DataSource.class))
                            .update("INSERT INTO invoices VALUES (2)");

                    totals.expect("INSERT invoices {total=2}");
                    eventually(() -> assertThat(health.health(true).toString()).startsWith("UP"));
                });
    }

    @Test
    void closesWhileAConnectionHangsAndStartsNothingWhenThatIsMade() throws Exception {
        database.execute("CREATE TABLE orders (id INTEGER)");
        Outage outage = closing(Outage.of(database));
        CompletableFuture<Thread> connecting = new CompletableFuture<>();
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        runner.withBean(
                        "hanging",
                        DataSource.class,
                        () -> new Slow(outage.url(), 2, () -> {
                            connecting.complete(Thread.currentThread());
                            answer.join();
                        }))
                .withBean(Durable.class)
                .run(context -> connecting.join());

        outage.end();
        answer.complete(true);
        connecting.join().join(TestApp.TIMEOUT.toMillis());

        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().endsWith("-hanging")));
        assertThat(database.openConnections()).isZero();
    }
}
