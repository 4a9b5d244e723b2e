package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.DatabaseObserver;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Relay;
import dev.observer.support.TestDatabase;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.implementation.StubMethod;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanUtils;
import org.springframework.util.Assert;

/** What reading costs on PostgreSQL: catching up, live queries, large values, and listeners that want little. */
class ReadingBenchmark extends DatabaseTest {

    private static final Results LISTENERS = new Results("PostgreSQL, durable listeners", "one", "a hundred");
    private static final String BOTH = "observer.tables=orders,other";
    /** The protocol's message that executes a statement. */
    private static final String EXECUTE = "E\0\0\0\t\0";

    private static Server.Postgres server;

    @BeforeAll
    static void startServer() {
        server = new Server.Postgres(false);
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Override
    protected TestDatabase newDatabase() {
        return server.newDatabase();
    }

    private static Rounds.Work times(int times, Runnable call) {
        return () -> IntStream.range(0, times).forEach(i -> call.run());
    }

    @Test
    void catchingUp() throws Exception {
        App app = closing(new App(database.url(), BOTH));
        DatabaseObserver observer = app.bean(DatabaseObserver.class);
        Position start = observer.currentPosition();
        app.insert("orders", 500, 100);
        app.insert("other", 1, 1);
        app.awaitDelivery();
        Costs.compare(
                "PostgreSQL, `changesSince` for one change among 50,000",
                "reading them all",
                3,
                times(
                        3,
                        () -> Assert.state(
                                observer.changesSince(start, 50_000, "other")
                                                .events()
                                                .size()
                                        == 1,
                                "the change is missing")),
                times(3, () -> observer.changesSince(start, 50_000, "orders")),
                server.process());
        Costs.compare(
                "PostgreSQL, `changesSince`, a page of 100",
                "a SELECT of 100 rows",
                300,
                times(300, () -> observer.changesSince(start, 100, "orders")),
                times(300, () -> app.jdbc().queryForList("SELECT * FROM orders ORDER BY id LIMIT 100")),
                server.process());
    }

    @Test
    void liveQuery() throws Exception {
        database.execute(App.bulkInsert("orders", 0, 100));
        Costs.compareLiveQuery(
                "PostgreSQL, a live query of one row",
                closing(new App(database.url())),
                "SELECT * FROM orders WHERE id = 1",
                500,
                server.process());
    }

    @Test
    void longSql() throws Exception {
        String sql = "SELECT id FROM other WHERE id = ?" + " AND note <> 'one of many words'".repeat(160);
        App app = closing(new App(database.url()));
        App bare = closing(App.bare(database.url()));
        Costs.compare(
                "PostgreSQL, a read with 5 KB of SQL",
                "without Observer",
                2000,
                times(2000, () -> app.jdbc().queryForList(sql, 1)),
                times(2000, () -> bare.jdbc().queryForList(sql, 1)),
                server.process());
    }

    @Test
    void untouchedLargeValue() throws Exception {
        database.execute(
                App.bulkInsert("orders", 0, 1),
                "ALTER TABLE orders ADD body jsonb",
                "UPDATE orders SET body = '" + App.document() + "'");
        App app = closing(new App(database.url()));
        Costs.compare(
                "PostgreSQL, an update beside 50 KB of untouched JSON",
                "reading the row as text",
                100,
                () -> {
                    times(100, () -> app.jdbc().update("UPDATE orders SET quantity = quantity + 1"))
                            .run();
                    app.awaitDelivery();
                },
                times(100, () -> app.jdbc().queryForObject("SELECT o::text FROM orders o", String.class)),
                server.process());
    }

    private static App withQuiet(String url, int listeners) {
        return new App(
                url,
                Stream.concat(IntStream.range(0, listeners).mapToObj(ReadingBenchmark::quiet), Stream.of(BOTH))
                        .toArray());
    }

    /** A durable listener of the other table. Its name is in an annotation, so each needs a class of its own. */
    private static Object quiet(int number) {
        return BeanUtils.instantiateClass(new ByteBuddy()
                .subclass(Object.class)
                .defineMethod("on", void.class, Visibility.PUBLIC)
                .withParameters(RowChange.class)
                .intercept(StubMethod.INSTANCE)
                .annotateMethod(AnnotationDescription.Builder.ofType(ChangeListener.class)
                        .defineArray("tables", "other")
                        .define("durable", "quiet-" + number)
                        .build())
                .make()
                .load(ReadingBenchmark.class.getClassLoader())
                .getLoaded());
    }

    @Test
    void listenersOfAnotherTable() throws Exception {
        App ten = closing(withQuiet(database.url(), 10));
        App none = closing(new App(closing(newDatabase()).url(), BOTH));
        Costs.compare(
                "PostgreSQL, a bulk insert beside ten durable listeners of another table, a row",
                "with none",
                20_000,
                () -> bulkInsert(ten),
                () -> bulkInsert(none),
                server.process());
    }

    private static void bulkInsert(App app) {
        app.jdbc().update(App.bulkInsert("orders", App.nextIds(20_000), 20_000));
        app.awaitDelivery();
    }

    @Test
    void manyListeners() throws Exception {
        Rounds rounds = new Rounds(0, 1, List.of(() -> traffic(1), () -> traffic(100)));
        LISTENERS.add("statements a second while idle", rounds.median(0), rounds.median(1));
        LISTENERS.add(
                "server transactions per commit, at 20 a second",
                rounds.figure(1).median(0),
                rounds.figure(1).median(1));
    }

    private double[] traffic(int listeners) throws Exception {
        try (PostgresDatabase own = server.newDatabase();
                Relay relay = new Relay(server.server());
                App app = withQuiet(own.urlVia(relay.port()) + "&sslmode=disable", listeners)) {
            app.awaitDelivery();
            TimeUnit.SECONDS.sleep(3);
            int idle = relay.count(EXECUTE);
            TimeUnit.SECONDS.sleep(5);
            idle = relay.count(EXECUTE) - idle;
            long before = transactions(own);
            for (int i = 0; i < 100; i++) {
                app.insert("other", 1, 1);
                TimeUnit.MILLISECONDS.sleep(50);
            }
            TimeUnit.SECONDS.sleep(1);
            return new double[] {idle / 5.0, (transactions(own) - before) / 100.0};
        }
    }

    private static long transactions(PostgresDatabase of) {
        return server.server()
                .admin("postgres")
                .queryForObject(
                        "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = ?",
                        Long.class,
                        of.name());
    }

    @Test
    void afterAMillionUnwantedRows() throws Exception {
        App app = closing(new App(database.url(), BOTH, new Counter.Durable()));
        app.awaitDelivery();
        app.jdbc().update(App.bulkInsert("other", 0, 1_000_000));
        long start = System.nanoTime();
        app.insert("orders", 1, 1);
        LISTENERS.add(
                "seconds until a write is heard, just after a million rows to another table",
                (app.counter().await(1) - start) / 1e9,
                "");
    }
}
