package dev.observer.benchmark;

import static org.awaitility.Awaitility.await;

import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Parallel;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.Assert;

/** The starter beside Debezium's MySQL connector, on the MySQL whose program is in {@code OBSERVER_TEST_MYSQLD}. */
class MysqlBenchmark {

    private static final int BACKLOG = 200_000;

    private static MysqlServer server;

    @TempDir
    static Path offsets;

    @BeforeAll
    static void startServer() {
        server = MysqlServer.own();
        Assert.state(!server.isMariadb(), "Set OBSERVER_TEST_MYSQLD to the path of MySQL's mysqld.");
    }

    @AfterAll
    static void stopServer() throws InterruptedException {
        server.close();
    }

    private static MysqlDatabase newDatabase() {
        MysqlDatabase made = new MysqlDatabase(server).with("rewriteBatchedStatements=true");
        made.execute(App.table("orders", false));
        return made;
    }

    /** Debezium's embedded engine on the table of orders. It goes on where the last one on that database stopped. */
    private static final class Debezium implements AutoCloseable {

        private final App.Counter counter = new App.Counter();
        private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
        private final Thread thread;

        Debezium(MysqlDatabase database, Map<String, String> tuning, LongConsumer onId) {
            Properties settings = new Properties();
            settings.putAll(Map.of(
                    "name", database.name(),
                    "connector.class", "io.debezium.connector.mysql.MySqlConnector",
                    "offset.storage.file.filename",
                            offsets.resolve(database.name()).toString(),
                    "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory",
                    "database.hostname", server.host(),
                    "database.port", "" + server.port(),
                    "database.user", "root",
                    "database.password", "",
                    "database.server.id", "77"));
            settings.putAll(Map.of(
                    "topic.prefix",
                    database.name(),
                    "database.include.list",
                    database.name(),
                    "include.schema.changes",
                    "false",
                    "snapshot.mode",
                    offsets.resolve(database.name()).toFile().exists() ? "recovery" : "no_data"));
            settings.putAll(tuning);
            counter.onId = onId;
            engine = DebeziumEngine.create(Connect.class)
                    .using(settings)
                    .notifying(event -> {
                        if (event.value().key() instanceof Struct key
                                && key.schema().field("id") != null) {
                            counter.onId.accept(key.getInt64("id"));
                            counter.heard.incrementAndGet();
                        }
                    })
                    .build();
            thread = new Thread(engine, "peer");
            thread.start();
        }

        /** Writes until a row is heard, and then waits for the last of those. */
        void awaitStream(App writer) throws Exception {
            await().pollInterval(Duration.ofMillis(200))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> {
                        writer.insert("orders", 1, 1);
                        return counter.heard.get() > 0;
                    });
            settle(writer);
        }

        /** Waits for a row that it writes now, and so for all before it. */
        void settle(App writer) throws Exception {
            long id = App.nextIds(1);
            List<Long> last = new CopyOnWriteArrayList<>();
            counter.onId = counter.onId.andThen(heard -> {
                if (heard == id) {
                    last.add(heard);
                }
            });
            try (Connection connection = writer.dataSource().getConnection()) {
                App.insert(connection, "orders", id, 1);
            }
            await().atMost(Duration.ofMinutes(5)).until(() -> !last.isEmpty());
        }

        @Override
        public void close() throws IOException, InterruptedException {
            engine.close();
            thread.join();
        }
    }

    /** Work for a writer and for whoever hears it. {@code settle} waits until that has heard all. */
    private interface Trial {
        double run(App writer, App.Counter listener, Rounds.Work settle) throws Exception;
    }

    // Each side runs only in its own turn, since each reads the whole server's log.
    private static Rounds.Side observer(Trial trial, Object... settings) {
        return () -> {
            try (MysqlDatabase own = newDatabase();
                    App app = new App(own.url(), settings)) {
                return trial.run(app, app.counter(), app::awaitDelivery);
            }
        };
    }

    private static Rounds.Side debezium(Map<String, String> tuning, Trial trial) {
        return () -> {
            try (MysqlDatabase own = newDatabase();
                    App app = App.bare(own.url());
                    Debezium peer = new Debezium(own, tuning, id -> {})) {
                peer.awaitStream(app);
                return trial.run(app, peer.counter, () -> peer.settle(app));
            }
        };
    }

    @Test
    void latency() throws Exception {
        List<Double> ours = new CopyOnWriteArrayList<>();
        List<Double> theirs = new CopyOnWriteArrayList<>();
        new Rounds(
                0, 1, observer(paced(new ArrayList<>(), 5000)), debezium(Peer.TUNED, paced(new ArrayList<>(), 5000)));
        new Rounds(0, 3, observer(paced(ours, 300)), debezium(Peer.TUNED, paced(theirs, 300)));
        for (double share : new double[] {0.5, 0.99}) {
            double own =
                    Rounds.percentile(ours.stream().mapToDouble(value -> value).toArray(), share);
            double peer = Rounds.percentile(
                    theirs.stream().mapToDouble(value -> value).toArray(), share);
            Results.atMost(
                    "MySQL, commit to listener at 200 tx/s, p" + (int) (share * 100) + ", against tuned Debezium",
                    1,
                    own / peer,
                    Results.number(own) + " ms against " + Results.number(peer));
        }
    }

    /** From just before each of 500 commits, after some that warm up and are not paced. */
    private static Trial paced(List<Double> millis, int warmUp) {
        return (writer, listener, settle) -> {
            writer.insert("orders", warmUp, 1);
            settle.run();
            Map<Long, Long> committing = new ConcurrentHashMap<>();
            listener.onId = id -> Optional.ofNullable(committing.get(id))
                    .ifPresent(start -> millis.add((System.nanoTime() - start) / 1e6));
            try (Connection connection = writer.dataSource().getConnection()) {
                connection.setAutoCommit(false);
                for (int i = 0; i < 500; i++) {
                    long next = System.nanoTime() + 5_000_000;
                    long id = App.nextIds(1);
                    App.insert(connection, "orders", id, 1);
                    committing.put(id, System.nanoTime());
                    connection.commit();
                    LockSupport.parkNanos(next - System.nanoTime());
                }
            }
            settle.run();
            return 0;
        };
    }

    @Test
    void writers() throws Exception {
        compareWriters("1 client", 1, 4000, 1);
        compareWriters("16 clients", 16, 500, 1);
        compareWriters("10,000-row batches", 1, 10, 10_000);
    }

    private static void compareWriters(String name, int clients, int transactions, int rows) throws Exception {
        Trial trial = (writer, listener, settle) -> {
            Parallel.run(clients, client -> writer.insert("orders", transactions / 5, rows));
            settle.run();
            double seconds =
                    Rounds.seconds(() -> Parallel.run(clients, client -> writer.insert("orders", transactions, rows)));
            return (double) clients * transactions * rows / seconds;
        };
        Rounds rounds =
                new Rounds(1, 5, observer(trial, "observer.enabled=false"), observer(trial), debezium(Map.of(), trial));
        Results.add(
                "MySQL, writer throughput, " + name,
                "",
                Results.number(rounds.ratio(1, 0)),
                Results.number(rounds.median(1)) + " rows/s against " + Results.number(rounds.median(0))
                        + "; Debezium keeps " + Results.number(rounds.ratio(2, 0)));
    }

    /** The relay catches up during start-up, before any row is heard. So both sides are timed from their start. */
    @Test
    void backlog() throws Exception {
        Rounds rounds = new Rounds(1, 3, MysqlBenchmark::backlogOfObserver, MysqlBenchmark::backlogOfDebezium);
        Results.atLeast(
                "MySQL, backlog of 200,000 rows, rows/s with start-up, against tuned Debezium",
                3,
                rounds.ratio(0, 1),
                Results.number(rounds.median(0)) + " against " + Results.number(rounds.median(1)));
    }

    private static double backlogOfObserver() throws Exception {
        try (MysqlDatabase own = newDatabase();
                App writer = App.bare(own.url())) {
            new App(own.url(), new PostgresBenchmark.Stopwatch()).close();
            writer.insert("orders", BACKLOG / 100, 100);
            PostgresBenchmark.Stopwatch stopwatch = new PostgresBenchmark.Stopwatch();
            long start = System.nanoTime();
            try (App ignored = new App(own.url(), stopwatch)) {
                return rowsPerSecondSince(start, stopwatch);
            }
        }
    }

    private static double backlogOfDebezium() throws Exception {
        try (MysqlDatabase own = newDatabase();
                App writer = App.bare(own.url())) {
            try (Debezium first = new Debezium(own, Peer.TUNED, id -> {})) {
                first.awaitStream(writer);
            }
            writer.insert("orders", BACKLOG / 100, 100);
            PostgresBenchmark.Stopwatch stopwatch = new PostgresBenchmark.Stopwatch();
            long start = System.nanoTime();
            try (Debezium ignored = new Debezium(own, Peer.TUNED, stopwatch)) {
                return rowsPerSecondSince(start, stopwatch);
            }
        }
    }

    private static double rowsPerSecondSince(long start, PostgresBenchmark.Stopwatch stopwatch)
            throws InterruptedException {
        // It returns once the last row has been heard.
        stopwatch.rowsPerSecond();
        return BACKLOG / ((System.nanoTime() - start) / 1e9);
    }
}
