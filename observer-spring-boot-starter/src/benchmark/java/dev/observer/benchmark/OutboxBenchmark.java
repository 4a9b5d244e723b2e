package dev.observer.benchmark;

import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.modulith.events.config.EventPublicationAutoConfiguration;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * The outbox beside Spring Modulith's JDBC event registry, both at their defaults, and each in a database of its own on
 * one server. A transaction inserts an order and publishes one message, which one listener receives at least once.
 */
class OutboxBenchmark {
    private static final Results RESULTS =
            new Results("messages", "Observer", "Modulith", "with no message", "against the baseline");
    private static final int PUBLISHERS = 4;

    record OrderPlaced(long order, String customer) {}

    /** When each message has arrived. */
    static class Arrivals {
        final Map<Long, Long> times = new ConcurrentHashMap<>();
        final Semaphore count = new Semaphore(0);

        void note(OrderPlaced placed) {
            if (times.putIfAbsent(placed.order(), System.nanoTime()) == null) {
                count.release();
            }
        }
    }

    static class OnObserver {
        private final Arrivals arrivals;

        OnObserver(Arrivals arrivals) {
            this.arrivals = arrivals;
        }

        @OutboxListener(durable = "receipts")
        void on(OrderPlaced placed) {
            arrivals.note(placed);
        }
    }

    @ImportAutoConfiguration({
        AopAutoConfiguration.class,
        TaskExecutionAutoConfiguration.class,
        EventPublicationAutoConfiguration.class
    })
    static class OnModulith {
        private final Arrivals arrivals;

        OnModulith(Arrivals arrivals) {
            this.arrivals = arrivals;
        }

        @ApplicationModuleListener
        public void on(OrderPlaced placed) {
            arrivals.note(placed);
        }
    }

    /** {@code settle} waits until it is stored that every message has been handled. */
    private record Side(App app, Consumer<OrderPlaced> publish, Runnable settle) {

        /** Returns the moment just before the commit. */
        long order(long id) {
            return app.bean(TransactionTemplate.class).execute(status -> {
                app.jdbc().update("INSERT INTO orders VALUES (?, 'customer', 3, 9.5, 'a note of ordinary length')", id);
                publish.accept(new OrderPlaced(id, "customer " + id));
                return System.nanoTime();
            });
        }

        void awaitHandled(int messages) throws InterruptedException {
            Assert.state(
                    app.bean(Arrivals.class).count.tryAcquire(messages, 5, TimeUnit.MINUTES), "messages were lost");
            settle.run();
        }

        /** Messages a second, and then at 200 a second the median milliseconds of a transaction and until a message arrives. */
        double[] figures() throws Exception {
            double seconds = Rounds.seconds(() -> {
                Parallel.run(PUBLISHERS, thread -> IntStream.range(0, 1000).forEach(i -> order(App.nextIds(1))));
                awaitHandled(PUBLISHERS * 1000);
            });
            int count = 400;
            long first = App.nextIds(count);
            long[] committing = new long[count];
            double[] writes = new double[count];
            for (int i = 0; i < count; i++) {
                long start = System.nanoTime();
                committing[i] = order(first + i);
                writes[i] = (System.nanoTime() - start) / 1e6;
                LockSupport.parkNanos(start + 5_000_000 - System.nanoTime());
            }
            awaitHandled(count);
            Map<Long, Long> arrivals = app.bean(Arrivals.class).times;
            return new double[] {
                PUBLISHERS * 1000 / seconds,
                Rounds.median(writes),
                Rounds.median(IntStream.range(0, count)
                        .mapToDouble(i -> (arrivals.get(first + i) - committing[i]) / 1e6)
                        .toArray())
            };
        }
    }

    @Test
    void besideSpringModulith() throws Exception {
        try (Server server = new Server.Postgres(false)) {
            Rounds rounds = new Rounds(
                    2,
                    3,
                    List.of(
                            server.side(OutboxBenchmark::observer),
                            server.side(OutboxBenchmark::modulith),
                            server.side(OutboxBenchmark::noMessage),
                            server.side(Baseline.of(OutboxBenchmark::observer))));
            RESULTS.add(
                    "a second, from four publishers until handled",
                    rounds.median(0),
                    rounds.median(1),
                    rounds.median(2),
                    rounds.ratio(0, 3));
            Rounds writes = rounds.figure(1);
            RESULTS.add(
                    "the publisher's transaction, p50 in ms",
                    writes.median(0),
                    writes.median(1),
                    writes.median(2),
                    writes.ratio(0, 3));
            Rounds latency = rounds.figure(2);
            RESULTS.add("commit to listener, p50 in ms", latency.median(0), latency.median(1), "", latency.ratio(0, 3));
        }
    }

    private static double[] observer(String url) throws Exception {
        try (App app = start(url, OnObserver.class)) {
            return new Side(app, app.bean(Outbox.class)::publish, app::awaitDelivery).figures();
        }
    }

    private static double[] modulith(String url) throws Exception {
        try (App app = start(
                url,
                OnModulith.class,
                // These two are not public.
                Class.forName("org.springframework.modulith.events.jdbc.JdbcEventPublicationAutoConfiguration"),
                Class.forName("org.springframework.modulith.events.jackson.JacksonEventSerializationConfiguration"),
                "observer.enabled=false",
                "spring.modulith.events.jdbc.schema-initialization.enabled=true")) {
            double[] figures = new Side(app, app::publishEvent, () -> awaitCompletion(app)).figures();
            int registered = app.jdbc().queryForObject("SELECT count(*) FROM event_publication", Integer.class);
            Assert.state(registered == app.bean(Arrivals.class).times.size(), "Modulith's registry was not used");
            return figures;
        }
    }

    private static double[] noMessage(String url) throws Exception {
        try (App app = start(url, "observer.enabled=false")) {
            return new Side(app, app.bean(Arrivals.class)::note, () -> {}).figures();
        }
    }

    private static App start(String url, Object... more) {
        return new App(
                url,
                Stream.concat(
                                Stream.of(more),
                                Stream.of(new Arrivals(), new JsonMapper(), new Counter(), "observer.tables="))
                        .toArray());
    }

    private static void awaitCompletion(App modulith) {
        String open = "SELECT count(*) FROM event_publication WHERE completion_date IS NULL";
        TestApp.eventually(() -> {
            if (modulith.jdbc().queryForObject(open, Integer.class) > 0) {
                throw new AssertionError("some publications are not complete");
            }
        });
    }
}
