package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** The starter beside Debezium, each in a database of its own on one server. */
class PostgresBenchmark extends DatabaseTest {
    private static final int BACKLOG = 200_000;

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
    private Rounds.Side observer(Trial trial) {
        return () -> {
            try (PostgresDatabase own = newDatabase();
                    App app = new App(own.url())) {
                return trial.run(app, app.counter(), rows -> app.awaitDelivery());
            }
        };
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
        new Rounds(0, 1, observer(paced(new ArrayList<>(), 0)), debezium(Peer.TUNED, paced(new ArrayList<>(), 0)));
        new Rounds(
                0,
                3,
                observer(paced(samples.get(0), 1000)),
                debezium(Peer.TUNED, paced(samples.get(1), 1000)),
                debezium(Map.of(), paced(samples.get(2), 1000)));
        for (double share : new double[] {0.5, 0.99}) {
            double[] millis = samples.stream()
                    .mapToDouble(side -> Rounds.percentile(
                            side.stream().mapToDouble(value -> value).toArray(), share))
                    .toArray();
            Report.atMost(
                    "PostgreSQL, commit to listener at 200 tx/s, p" + (int) (share * 100) + ", against tuned Debezium",
                    share == 0.5 ? 1 / 3.0 : 0.5,
                    millis[0] / millis[1],
                    Report.number(millis[0]) + " ms against " + Report.number(millis[1]) + "; at its defaults "
                            + Report.number(millis[2]));
        }
    }

    /** From just before each commit. With a count of 0 it only warms the JVM up. */
    private static Trial paced(List<Double> millis, int count) {
        return (writer, listener, settle) -> {
            int warmUp = count == 0 ? 15_000 : 300;
            Map<Long, Long> committing = new ConcurrentHashMap<>();
            listener.onId = id -> Optional.ofNullable(committing.get(id))
                    .ifPresent(start -> millis.add((System.nanoTime() - start) / 1e6));
            try (Connection connection = writer.dataSource().getConnection()) {
                connection.setAutoCommit(false);
                for (int i = -warmUp; i < count; i++) {
                    long next = System.nanoTime() + (count == 0 ? 300_000 : 5_000_000);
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
        compareWriters("1 client", 0.72, 1, 8000, 1);
        compareWriters("16 clients", 0.62, 16, 1000, 1);
        compareWriters("10,000-row statement", 0.30, 1, 10, 10_000);
    }

    private void compareWriters(String name, double target, int clients, int transactions, int rows) throws Exception {
        Trial trial = (writer, listener, settle) -> {
            write(writer, clients, transactions / 5, rows);
            settle.accept((long) clients * (transactions / 5) * rows);
            return (double) clients
                    * transactions
                    * rows
                    / Rounds.seconds(() -> write(writer, clients, transactions, rows));
        };
        Rounds rounds = new Rounds(1, 5, unobserved(trial), observer(trial), debezium(Map.of(), trial));
        Report.atLeast(
                "PostgreSQL, writer throughput, " + name,
                target,
                rounds.ratio(1, 0),
                Report.number(rounds.median(1)) + " rows/s against " + Report.number(rounds.median(0))
                        + "; Debezium keeps " + Report.number(rounds.ratio(2, 0)));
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
                () -> {
                    try (PostgresDatabase own = newDatabase();
                            App writer = App.bare(own.url())) {
                        new App(own.url(), new Stopwatch()).close();
                        write(writer, 1, BACKLOG / 100, 100);
                        Stopwatch stopwatch = new Stopwatch();
                        try (App ignored = new App(own.url(), stopwatch)) {
                            return stopwatch.rowsPerSecond();
                        }
                    }
                },
                () -> backlogOfDebezium(Map.of()),
                () -> backlogOfDebezium(Peer.TUNED));
        Report.atLeast(
                "PostgreSQL, backlog of 200,000 rows, rows/s against Debezium's best",
                3.5,
                Math.min(rounds.ratio(0, 1), rounds.ratio(0, 2)),
                Report.number(rounds.median(0)) + " against " + Report.number(rounds.median(2)) + " tuned, and "
                        + Report.number(rounds.median(1)) + " at its defaults");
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
