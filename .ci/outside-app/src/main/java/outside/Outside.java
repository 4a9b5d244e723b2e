package outside;

import dev.observer.ChangeContext;
import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import dev.observer.RowChange;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.repository.StampingRepositories;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.springframework.aot.AotDetector;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;

/** Uses each part of the starter once, and fails if one does not work. */
@SpringBootApplication
public class Outside {
    private static final int WRITERS = 40;
    private static final Set<String> HEARD = ConcurrentHashMap.newKeySet();

    record Written(int id) {}

    @EventListener
    void live(RowChange change) {
        HEARD.add("live " + change.key().get("id") + change.context());
    }

    @ChangeListener(durable = "durable", transactional = true)
    void durable(RowChange change) {
        HEARD.add("durable " + change.key().get("id"));
    }

    @OutboxListener(durable = "messages")
    void message(Written written) {
        HEARD.add("message " + written.id());
    }

    public static void main(String[] arguments) throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(Outside.class, arguments)) {
            DatabaseObserver observer = context.getBean(DatabaseObserver.class);
            AtomicReference<List<Integer>> count = new AtomicReference<>();
            observer.watch("SELECT count(*) FROM t", List.of(), (row, number) -> row.getInt(1), count::set);
            boolean virtual = write(context);
            Assert.state(
                    virtual == context.getEnvironment().containsProperty("spring.threads.virtual.enabled"), "threads");
            Assert.state(observer.awaitDelivery(Duration.ofSeconds(60)), "delivery");

            Assert.state(
                    HEARD.size() == 3 * WRITERS + 2
                            && HEARD.containsAll(List.of("live 0{}", "durable 0", "live 7{writer=7}", "message 7")),
                    "heard " + HEARD);
            Assert.state(count.get().equals(List.of(WRITERS + 1)), "the live query");
            RestClient actuator = RestClient.create(
                    "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/actuator");
            Assert.state(get(actuator, "/health/observer").contains("UP"), "health");
            Assert.state(get(actuator, "/observer").contains("updated_at"), "the endpoint");
            Assert.state(get(actuator, "/metrics/observer.changes").contains(WRITERS + 1 + ".0"), "meters");

            context.getBean(JdbcTemplate.class)
                    .batchUpdate("INSERT INTO t (id) VALUES (?)", List.of(new Object[] {-1}, new Object[] {-2}));
            Assert.state(
                    observer.awaitDelivery(Duration.ofSeconds(60))
                            && HEARD.containsAll(List.of("live -1{}", "live -2{}")),
                    "a batch");
            Class<?> pool = ClassUtils.getUserClass(context.getBean(DataSource.class));
            LogFactory.getLog(Outside.class)
                    .info("All works on Boot " + SpringBootVersion.getVersion() + " and " + pool.getSimpleName()
                            + (virtual ? " with virtual threads" : "")
                            + (AotDetector.useGeneratedArtifacts() ? ", processed ahead of time" : ""));
        }
    }

    /** Returns whether the writers' threads were virtual. */
    private static boolean write(ConfigurableApplicationContext context) throws Exception {
        Outbox outbox = context.getBean(Outbox.class);
        List<Future<Boolean>> writers = new ArrayList<>();
        for (int i = 1; i <= WRITERS; i++) {
            int id = i;
            writers.add(context.getBean("applicationTaskExecutor", AsyncTaskExecutor.class)
                    .submit(() -> {
                        try (ChangeContext ignored = ChangeContext.with("writer", "" + id)) {
                            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                                context.getBean(StampingRepositories.class)
                                        .table("t")
                                        .insert(Map.of("id", id));
                                // This gives up the carrier thread while the transaction has its locks.
                                LockSupport.parkNanos(2_000_000);
                                outbox.publish(new Written(id));
                            });
                        }
                        return Thread.currentThread().toString().startsWith("VirtualThread");
                    }));
        }
        boolean virtual = true;
        for (Future<Boolean> writer : writers) {
            virtual &= writer.get();
        }
        return virtual;
    }

    private static String get(RestClient client, String path) {
        return client.get().uri(path).retrieve().body(String.class);
    }
}
