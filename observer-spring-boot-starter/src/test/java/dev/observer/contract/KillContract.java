package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.autoconfigure.ObserverAutoConfiguration;
import dev.observer.support.ContractTest;
import dev.observer.support.Jvm;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** A real JVM is killed again and again, while it writes and while its transactional listener works. */
@Tag("slow")
@OnDatabases
public class KillContract extends ContractTest {
    private static final int KILLS = 20;

    /** One connection, since a new one for each poll would take a core from the JVM that is starting. */
    private JdbcTemplate onlooker;

    static class Ledger {
        @Autowired
        JdbcTemplate jdbc;

        @ChangeListener(tables = "t", durable = "ledger", transactional = true)
        void on(RowChange change) {
            jdbc.update(
                    "INSERT INTO ledger VALUES (?, ?)",
                    change.id(),
                    change.key().get("id"));
        }
    }

    /** The JVM that is killed. */
    public static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) {
            // With no SpringApplication, which would double the time that each of its lives takes.
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(arguments[0]);
            pool.setMaximumPoolSize(2);
            context.registerBean("dataSource", DataSource.class, () -> pool);
            context.registerBean(JdbcTemplate.class, () -> new JdbcTemplate(context.getBean(DataSource.class)));
            context.registerBean(
                    JdbcTransactionManager.class, () -> new JdbcTransactionManager(context.getBean(DataSource.class)));
            context.register(Ledger.class, ObserverAutoConfiguration.class);
            context.refresh();
            for (int id = Integer.parseInt(arguments[1]); ; id += 2) {
                context.getBean(JdbcTemplate.class).update("INSERT INTO t VALUES (?), (?)", id, id + 1);
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    @Test
    void aTransactionalListenersTableHoldsEveryChangeExactlyOnce() throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "CREATE TABLE ledger (change_id TEXT, id INTEGER)");
        onlooker = new JdbcTemplate(new SingleConnectionDataSource(closing(database.connect()), true));
        Random random = new Random(20261225);
        for (int kill = 1; kill <= KILLS; kill++) {
            database.expireLeases();
            int goal = count("ledger") + 10 + random.nextInt(100);
            try (Jvm victim = new Jvm("128m", Victim.class, database.url(), String.valueOf(kill * 1_000_000))) {
                TestApp.eventually(
                        () -> assertThat(count("ledger")).as(victim.output()).isGreaterThan(goal));
                if (kill == KILLS) {
                    start(Ledger.class, "observer.tables=t", "test.record=false");
                }
            }
        }

        TestApp survivor = start("observer.tables=t", "test.record=false");
        survivor.execute("INSERT INTO t VALUES (0)");
        await("the take-over").atMost(Duration.ofSeconds(10)).until(() -> count("ledger WHERE id = 0") > 0);

        assertThat(database.jdbc().queryForList("SELECT id FROM ledger ORDER BY id", Integer.class))
                .isEqualTo(database.jdbc().queryForList("SELECT id FROM t ORDER BY id", Integer.class));
        assertThat(count("(SELECT DISTINCT change_id FROM ledger) changes")).isEqualTo(count("t"));
    }

    private int count(String from) {
        return onlooker.queryForObject("SELECT count(*) FROM " + from, Integer.class);
    }
}
