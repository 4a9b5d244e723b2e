package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** The starter beside Debezium, each in a database of its own on one server. */
class PostgresBenchmark extends DatabaseTest {
    private static final int BACKLOG = 200_000;
    private static final String TRIGGERS = "observer.postgres.capture=triggers";
    private static final String LOGICAL = "observer.postgres.capture=logical";

    private static PostgresServer server;

    @BeforeAll
    static void startServer() {
        server = PostgresServer.own(Map.of("wal_level", "logical", "max_wal_size", "8GB", "checkpoint_timeout", "1h"));
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected PostgresDatabase newDatabase() {
        PostgresDatabase made = new PostgresDatabase(server);
        made.allowReplication(made.name());
        made.execute(App.table("orders", false), App.table("other", false), "INSERT INTO other VALUES (-1, 'a')");
        return made;
    }

    @Test
    void whatIsNotObserved() throws Exception {
        closing(new AwakeCores());
        SqliteBenchmark.compareUnobserved(
                "PostgreSQL", closing(App.bare(closing(newDatabase()).url())), closing(new App(database.url())), 1000);
    }

    /** Work for a writer and for whoever hears it. {@code settle} waits until that has heard so many rows. */
    private interface Trial {
        double run(App writer, App.Counter listener, LongConsumer settle) throws Exception;
    }

    // Each side runs only in its own turn, since a replication slot reads every database's WAL.
    private Rounds.Side observer(String mode, Trial trial) {
        return () -> {
            try (PostgresDatabase own = newDatabase();
                    App app = start(own, mode)) {
                return trial.run(app, app.counter(), rows -> app.awaitDelivery());
            }
        };
    }

    /** The first instance to start is the relay: the writer if it has the starter, and otherwise the listener. */
    private Rounds.Side observerOfAnother(String mode, boolean writerObserves, Trial trial) {
        return () -> {
            try (PostgresDatabase own = newDatabase();
                    App writer = writerObserves ? start(own, mode) : App.bare(own.url());
                    App listener = start(own, mode)) {
                return trial.run(writer, listener.counter(), rows -> listener.awaitDelivery());
            }
        };
    }

    private static App start(PostgresDatabase own, Object... settings) {
        App app = new App(own.url(), settings);
        int streamed = own.admin()
                .queryForObject("SELECT count(*) FROM observer.watched WHERE (facts).streamed", Integer.class);
        Assert.state((streamed > 0) == List.of(settings).contains(LOGICAL), "the table is captured in the other mode");
        return app;
    }

    private Rounds.Side debezium(Map<String, String> tuning, Trial trial) {
        return () -> {
            try (PostgresDatabase own = newDatabase();
                    App app = App.bare(own.url())) {
                Peer.prepare(own);
                try (Peer peer = new Peer(own, tuning, id -> {})) {
                    app.insert("orders", 1, 1);
                    peer.awaitHeard(1);
                    return trial.run(app, peer.counter(), rows -> peer.awaitHeard(rows + 1));
                }
            }
        };
    }

    private Rounds.Side unobserved(Trial trial) {
        return () -> {
            try (PostgresDatabase own = newDatabase();
                    App app = App.bare(own.url())) {
                return trial.run(app, app.counter(), rows -> {});
            }
        };
    }

    @Test
    void latency() throws Exception {
        List<List<Double>> samples = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        new Rounds(
                0,
                1,
                observer(TRIGGERS, paced(new ArrayList<>(), 0)),
                debezium(Peer.TUNED, paced(new ArrayList<>(), 0)));
        new Rounds(
                0,
                3,
                observer(TRIGGERS, paced(samples.get(0), 1000)),
                debezium(Peer.TUNED, paced(samples.get(1), 1000)),
                debezium(Map.of(), paced(samples.get(2), 1000)));
        for (double share : new double[] {0.5, 0.99}) {
            double[] millis = samples.stream()
                    .mapToDouble(side -> Rounds.percentile(
                            side.stream().mapToDouble(value -> value).toArray(), share))
                    .toArray();
            Results.atMost(
                    "PostgreSQL, commit to listener at 200 tx/s, p" + (int) (share * 100) + ", against tuned Debezium",
                    share == 0.5 ? 1 / 3.0 : 0.5,
                    millis[0] / millis[1],
                    Results.number(millis[0]) + " ms against " + Results.number(millis[1]) + "; at its defaults "
                            + Results.number(millis[2]));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {TRIGGERS, LOGICAL})
    void latencyElsewhere(String mode) throws Exception {
        new Rounds(
                0, 1, observer(mode, paced(new ArrayList<>(), 0)), debezium(Peer.TUNED, paced(new ArrayList<>(), 0)));
        Rounds rounds = new Rounds(
                0,
                3,
                observer(mode, median(500, 5)),
                observer(mode, median(30, 200)),
                observerOfAnother(mode, true, median(500, 5)),
                observerOfAnother(mode, false, median(500, 5)),
                debezium(Peer.TUNED, median(500, 5)));
        String name = "PostgreSQL, " + modeOf(mode) + ", p50 from commit to listener, ";
        String own = " ms against " + Results.number(rounds.median(0));
        Results.atMost(
                name + "after a pause, against steady commits",
                3,
                rounds.ratio(1, 0),
                Results.number(rounds.median(1)) + own);
        Results.atMost(
                name + "on another instance, against the writing one",
                3,
                rounds.ratio(2, 0),
                Results.number(rounds.median(2)) + own);
        String other = Results.number(rounds.median(3)) + " ms against " + Results.number(rounds.median(4));
        if (mode.equals(LOGICAL)) {
            Results.atMost(name + "another client's commit, against tuned Debezium", 1, rounds.ratio(3, 4), other);
        } else {
            Results.add(
                    name + "another client's commit, against tuned Debezium",
                    "the poll",
                    Results.number(rounds.ratio(3, 4)),
                    other);
        }
    }

    private static String modeOf(String property) {
        return property.substring(property.indexOf('=') + 1);
    }

    /** The median in milliseconds, of commits that are so far apart. */
    private static Trial median(int count, int apartMillis) {
        return (writer, listener, settle) -> {
            List<Double> millis = new CopyOnWriteArrayList<>();
            paced(millis, count, apartMillis).run(writer, listener, settle);
            return Rounds.percentile(millis.stream().mapToDouble(value -> value).toArray(), 0.5);
        };
    }

    private static Trial paced(List<Double> millis, int count) {
        return paced(millis, count, 5);
    }

    /** From just before each commit. With a count of 0 it only warms the JVM up. */
    private static Trial paced(List<Double> millis, int count, int apartMillis) {
        return (writer, listener, settle) -> {
            int warmUp = count == 0 ? 15_000 : 300;
            Map<Long, Long> committing = new ConcurrentHashMap<>();
            listener.onId = id -> Optional.ofNullable(committing.get(id))
                    .ifPresent(start -> millis.add((System.nanoTime() - start) / 1e6));
            try (Connection connection = writer.dataSource().getConnection()) {
                connection.setAutoCommit(false);
                for (int i = -warmUp; i < count; i++) {
                    long next = System.nanoTime() + (count == 0 ? 300_000 : (i < -1 ? 5 : apartMillis) * 1_000_000L);
                    long id = App.nextIds(1);
                    App.insert(connection, "orders", id, 1);
                    if (i >= 0) {
                        committing.put(id, System.nanoTime());
                    }
                    connection.commit();
                    LockSupport.parkNanos(next - System.nanoTime());
                }
            }
            settle.accept(warmUp + count);
            return 0;
        };
    }

    @Test
    void writers() throws Exception {
        closing(new AwakeCores());
        compareWriters("1 client", 0.62, 0.72, 1, 8000, 1);
        compareWriters("16 clients", 0.48, 0.62, 16, 1000, 1);
        compareWriters("10,000-row statement", 0.35, 0.80, 1, 10, 10_000);
    }

    private void compareWriters(
            String name, double ofTriggers, double ofLogical, int clients, int transactions, int rows)
            throws Exception {
        long warmUp = (long) clients * (transactions / 5) * rows;
        long timed = (long) clients * transactions * rows;
        List<List<Double>> cpu =
                Stream.<List<Double>>generate(ArrayList::new).limit(4).toList();
        IntFunction<Trial> trial = side -> (writer, listener, settle) -> {
            write(writer, clients, transactions / 5, rows);
            settle.accept(warmUp);
            Cpu used = new Cpu(server);
            double seconds = Rounds.seconds(() -> write(writer, clients, transactions, rows));
            settle.accept(warmUp + timed);
            cpu.get(side).add(used.micros() / timed);
            return timed / seconds;
        };
        Rounds rounds = new Rounds(
                1,
                5,
                unobserved(trial.apply(0)),
                observer(TRIGGERS, trial.apply(1)),
                observer(LOGICAL, trial.apply(2)),
                debezium(Map.of(), trial.apply(3)));
        // The first figure of each side is the warm-up round's.
        List<String> micros = cpu.stream()
                .map(side -> Results.number(Rounds.percentile(
                        side.stream().skip(1).mapToDouble(value -> value).toArray(), 0.5)))
                .toList();
        for (int side : new int[] {1, 2}) {
            Results.atLeast(
                    "PostgreSQL, " + (side == 1 ? "triggers" : "logical") + ", writer throughput, " + name,
                    side == 1 ? ofTriggers : ofLogical,
                    rounds.ratio(side, 0),
                    Results.number(rounds.median(side)) + " rows/s against " + Results.number(rounds.median(0))
                            + "; Debezium keeps " + Results.number(rounds.ratio(3, 0)) + ". CPU until heard, µs a row: "
                            + micros.get(side) + ", unobserved " + micros.get(0) + ", Debezium " + micros.get(3));
        }
        if (rows == 1) {
            Results.atLeast(
                    "PostgreSQL, logical, writer throughput, " + name + ", against Debezium's",
                    0.9,
                    rounds.ratio(2, 3),
                    Results.number(rounds.median(2)) + " rows/s against " + Results.number(rounds.median(3)));
        }
    }

    private static void write(App writer, int clients, int transactions, int rows) throws Exception {
        Parallel.run(clients, client -> {
            if (rows == 1) {
                writer.insert("orders", transactions, 1);
            }
            for (int i = 0; rows > 1 && i < transactions; i++) {
                long first = App.nextIds(rows);
                new JdbcTemplate(writer.dataSource())
                        .update(
                                "INSERT INTO orders SELECT i, 'customer ' || i, 3, 9.5, 'a note of ordinary length' FROM generate_series(?, ?) i",
                                first,
                                first + rows - 1);
            }
        });
    }

    /** Times from the first row that it hears to the last, so that neither side pays for its start-up. */
    static class Stopwatch implements LongConsumer {
        private final CountDownLatch left = new CountDownLatch(BACKLOG);
        private volatile long first;
        private volatile long last;

        @ChangeListener(tables = "orders", durable = "backlog")
        void on(RowChange change) {
            accept((Long) change.key().get("id"));
        }

        @Override
        public void accept(long id) {
            last = System.nanoTime();
            first = first == 0 ? last : first;
            left.countDown();
        }

        double rowsPerSecond() throws InterruptedException {
            Assert.state(left.await(5, TimeUnit.MINUTES), "changes were lost");
            return BACKLOG / ((last - first) / 1e9);
        }
    }

    @Test
    void backlog() throws Exception {
        Rounds rounds = new Rounds(
                1,
                3,
                () -> backlogOfDebezium(Map.of()),
                () -> backlogOfDebezium(Peer.TUNED),
                () -> backlogInTheLog(TRIGGERS),
                () -> backlogInTheLog(LOGICAL),
                this::backlogInTheSlot);
        reportBacklog(rounds, 2, "triggers", 3);
        reportBacklog(rounds, 3, "logical, once relayed", 8);
        reportBacklog(rounds, 4, "logical, from the slot", 1.5);
    }

    private static void reportBacklog(Rounds rounds, int side, String name, double target) throws IOException {
        Results.atLeast(
                "PostgreSQL, " + name + ", backlog of 200,000 rows, rows/s against Debezium's best",
                target,
                Math.min(rounds.ratio(side, 0), rounds.ratio(side, 1)),
                Results.number(rounds.median(side)) + " against " + Results.number(rounds.median(1)) + " tuned, and "
                        + Results.number(rounds.median(0)) + " at its defaults");
    }

    // Start-up waits until the slot has been relayed, so the stopwatch times only the reading of the log.
    private double backlogInTheLog(String mode) throws Exception {
        try (PostgresDatabase own = newDatabase()) {
            leaveBacklog(own, mode);
            Stopwatch stopwatch = new Stopwatch();
            try (App ignored = start(own, mode, stopwatch)) {
                return stopwatch.rowsPerSecond();
            }
        }
    }

    /** From the opening of the stream, so with the relaying and the rest of start-up. */
    private double backlogInTheSlot() throws Exception {
        try (PostgresDatabase own = newDatabase()) {
            leaveBacklog(own, LOGICAL);
            Stopwatch stopwatch = new Stopwatch();
            try (App ignored = start(own, LOGICAL, stopwatch)) {
                stopwatch.rowsPerSecond();
                double sinceOpened = own.admin()
                        .queryForObject(
                                "SELECT extract(epoch FROM clock_timestamp() - backend_start) FROM pg_stat_replication",
                                Double.class);
                return BACKLOG / (sinceOpened - (System.nanoTime() - stopwatch.last) / 1e9);
            }
        }
    }

    private static void leaveBacklog(PostgresDatabase own, String mode) throws Exception {
        start(own, mode, new Stopwatch()).close();
        try (App writer = App.bare(own.url())) {
            write(writer, 1, BACKLOG / 100, 100);
        }
    }

    private double backlogOfDebezium(Map<String, String> tuning) throws Exception {
        try (PostgresDatabase own = newDatabase();
                App writer = App.bare(own.url())) {
            Peer.prepare(own);
            write(writer, 1, BACKLOG / 100, 100);
            Stopwatch stopwatch = new Stopwatch();
            try (Peer ignored = new Peer(own, tuning, stopwatch)) {
                return stopwatch.rowsPerSecond();
            }
        }
    }
}
