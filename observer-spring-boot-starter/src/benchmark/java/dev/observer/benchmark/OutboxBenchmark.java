package dev.observer.benchmark;

import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.modulith.events.config.EventPublicationAutoConfiguration;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * The outbox beside Spring Modulith's JDBC event registry, both at their defaults, and each in a database of its own on
 * one server. A transaction inserts an order and publishes one message, which one listener receives at least once.
 */
class OutboxBenchmark {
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
    private record Side(
            TestApp app, Consumer<OrderPlaced> publish, Runnable settle, List<Double> writes, List<Double> latencies) {

        Side(TestApp app, Consumer<OrderPlaced> publish, Runnable settle) {
            this(app, publish, settle, new ArrayList<>(), new ArrayList<>());
        }

        /** Returns the moment just before the commit. */
        long position(long id) {
            return app.transaction().execute(status -> {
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

        double perSecond(int each) throws Exception {
            return PUBLISHERS
                    * each
                    / Rounds.seconds(() -> {
                        Parallel.run(PUBLISHERS, thread -> {
                            for (int i = 0; i < each; i++) {
                                position(App.nextIds(1));
                            }
                        });
                        awaitHandled(PUBLISHERS * each);
                    });
        }

        /** Takes samples, in milliseconds, at 200 transactions a second. */
        double paced(int count) throws InterruptedException {
            long first = App.nextIds(count);
            long[] committing = new long[count];
            for (int i = 0; i < count; i++) {
                long start = System.nanoTime();
                committing[i] = position(first + i);
                writes.add((System.nanoTime() - start) / 1e6);
                LockSupport.parkNanos(start + 5_000_000 - System.nanoTime());
            }
            awaitHandled(count);
            for (int i = 0; i < count; i++) {
                latencies.add((app.bean(Arrivals.class).times.get(first + i) - committing[i]) / 1e6);
            }
            return 0;
        }
    }

    @Test
    void besideSpringModulith() throws Exception {
        try (PostgresServer server = PostgresServer.own(Map.of("max_wal_size", "8GB", "checkpoint_timeout", "1h"));
                TestApp ours = start(server, OnObserver.class);
                TestApp theirs = start(
                        server,
                        OnModulith.class,
                        // These two are not public.
                        Class.forName("org.springframework.modulith.events.jdbc.JdbcEventPublicationAutoConfiguration"),
                        Class.forName(
                                "org.springframework.modulith.events.jackson.JacksonEventSerializationConfiguration"),
                        "observer.enabled=false",
                        "spring.modulith.events.jdbc.schema-initialization.enabled=true");
                TestApp bare = start(server, "observer.enabled=false")) {
            Side observer = new Side(ours, ours.bean(Outbox.class)::publish, ours::awaitDelivery);
            Side modulith = new Side(theirs, theirs.context()::publishEvent, () -> awaitCompletion(theirs));
            Side none = new Side(bare, bare.bean(Arrivals.class)::note, () -> {});

            Rounds throughput = new Rounds(
                    2, 5, () -> observer.perSecond(750), () -> modulith.perSecond(750), () -> none.perSecond(750));
            new Rounds(0, 3, () -> observer.paced(500), () -> modulith.paced(500), () -> none.paced(500));

            int registered = theirs.jdbc().queryForObject("SELECT count(*) FROM event_publication", Integer.class);
            Assert.state(registered == theirs.bean(Arrivals.class).times.size(), "Modulith's registry was not used");
            report("the publisher's transaction", 0.5, observer.writes(), modulith.writes(), none.writes());
            report("commit to listener", 0.5, observer.latencies(), modulith.latencies());
            report("commit to listener", 0.99, observer.latencies(), modulith.latencies());
            Results.atLeast(
                    "Outbox, messages a second from " + PUBLISHERS + " publishers until handled, against Modulith",
                    1,
                    throughput.ratio(0, 1),
                    detail("a second", throughput.median(0), throughput.median(1), throughput.median(2)));
        }
    }

    private static TestApp start(PostgresServer server, Object... more) {
        PostgresDatabase database = new PostgresDatabase(server);
        database.execute(App.table("orders", false));
        Object[] settings = more;
        for (Object common : List.of(
                new Arrivals(),
                new JsonMapper(),
                "observer.tables=",
                "test.record=false",
                "spring.datasource.hikari.maximum-pool-size=16")) {
            settings = ObjectUtils.addObjectToArray(settings, common);
        }
        return database.start(settings);
    }

    private static void awaitCompletion(TestApp modulith) {
        String open = "SELECT count(*) FROM event_publication WHERE completion_date IS NULL";
        TestApp.eventually(() -> {
            if (modulith.jdbc().queryForObject(open, Integer.class) > 0) {
                throw new AssertionError("some publications are not complete");
            }
        });
    }

    @SafeVarargs
    private static void report(String measure, double share, List<Double>... sides) throws IOException {
        double[] millis = Arrays.stream(sides)
                .mapToDouble(side -> Rounds.percentile(
                        side.stream().mapToDouble(value -> value).toArray(), share))
                .toArray();
        Results.atMost(
                "Outbox, " + measure + " at 200 tx/s, p" + (int) (share * 100) + ", against Modulith",
                1,
                millis[0] / millis[1],
                detail("ms", millis));
    }

    private static String detail(String unit, double... sides) {
        return Results.number(sides[0]) + " " + unit + " against " + Results.number(sides[1])
                + (sides.length > 2 ? "; with no message " + Results.number(sides[2]) : "");
    }
}
