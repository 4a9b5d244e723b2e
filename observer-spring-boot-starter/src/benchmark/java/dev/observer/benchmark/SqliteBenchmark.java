package dev.observer.benchmark;

import dev.observer.repository.StampingRepositories;
import dev.observer.repository.StampingRepository;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** What the starter costs on SQLite, against the bare pool and beside hand-written triggers. */
class SqliteBenchmark extends DatabaseTest {

    private static final Results WRITES = new Results(
            "SQLite, time against the bare pool",
            "bare, µs",
            "for the writer",
            "until heard",
            "in durable mode",
            "JSON triggers");
    private static final int BULK = 10_000;

    private int files;

    private interface Write {
        void by(App app) throws Exception;
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    private String url(String... more) throws SQLException {
        String url = "jdbc:sqlite:" + ((SqliteDatabase) database).file("file" + files++)
                + "?journal_mode=WAL&synchronous=NORMAL";
        try (Connection connection = DriverManager.getConnection(url)) {
            Sql.run(connection, App.table("orders", true), App.table("other", true));
            App.insert(connection, "other", -1, 1);
            Sql.run(connection, more);
        }
        return url;
    }

    @Test
    void writes() throws Exception {
        String bulk = App.bulkInsert("orders", 0, BULK);
        compare("insert of one row", 2000, 1, app -> app.insertOneValue(1, 1));
        compare("ten inserts in a transaction", 400, 10, app -> app.insertOneValue(1, 10));
        compare("batch of 10,000 rows, one value bound", 2, BULK, app -> app.insertOneValue(1, BULK));
        compare("batch of 10,000 rows, all five bound", 2, BULK, app -> app.insert("orders", 1, BULK));
        compare("update of one row", 2000, 1, SqliteBenchmark::updateOne, bulk);
        compare("UPDATE of 10,000 rows", 2, BULK, SqliteBenchmark::updateAll, bulk);
        compare(
                "update beside 50 KB of untouched text",
                300,
                1,
                SqliteBenchmark::updateOne,
                App.bulkInsert("orders", 0, 100),
                "UPDATE orders SET note = '" + App.document() + "'");
        compare("write to an unobserved table", 2000, 0, app -> app.insert("other", 1, 1));
        compare("read by key", 5000, 0, app -> app.read("other", 1));
    }

    private static void updateOne(App app) {
        app.jdbc().update("UPDATE orders SET quantity = quantity + 1 WHERE id = ?", App.nextIds(1) % 100);
    }

    private static void updateAll(App app) {
        app.jdbc().update("UPDATE orders SET quantity = quantity + ?", 1);
    }

    private void compare(String name, int times, int rows, Write write, String... statements) throws Exception {
        try (App bare = App.bare(url(statements));
                App live = new App(url(statements));
                App durable = new App(url(statements), new Counter.Durable());
                App byHand = App.bare(url(statements))) {
            Rounds rounds = new Rounds(
                    5,
                    9,
                    List.of(
                            side(bare, times, 0, write, () -> {}),
                            side(live, times, rows, write, live::awaitDelivery),
                            side(durable, times, rows, write, durable::awaitDelivery),
                            side(byHand, times, rows, write, new JsonTriggers(byHand)::poll)));
            WRITES.add(
                    name,
                    rounds.median(0),
                    rounds.figure(1).ratio(1, 0),
                    rounds.ratio(1, 0),
                    rounds.ratio(2, 0),
                    rounds.ratio(3, 0));
        }
    }

    /** Microseconds for a write: until it is heard, and for the writer. */
    private static Callable<double[]> side(App app, int times, int rows, Write write, Rounds.Work hear) {
        return () -> {
            long expected = app.counter().heard.get() + (long) times * rows;
            double writing = Rounds.seconds(() -> repeat(times, app, write));
            double hearing = Rounds.seconds(hear);
            Assert.state(app.counter().heard.get() == expected, "changes were lost");
            return new double[] {(writing + hearing) / times * 1e6, writing / times * 1e6};
        };
    }

    private static void repeat(int times, App app, Write write) throws Exception {
        for (int i = 0; i < times; i++) {
            write.by(app);
        }
    }

    private static Rounds.Work delivered(int times, App app, Write write) {
        return () -> {
            repeat(times, app, write);
            app.awaitDelivery();
        };
    }

    @Test
    void afterALargeWrite() throws Exception {
        String one = "spring.datasource.hikari.maximum-pool-size=1";
        App fresh = closing(new App(url(App.bulkInsert("orders", 0, BULK)), one));
        App used = closing(new App(url(App.bulkInsert("orders", 0, BULK)), one));
        updateAll(used);
        Costs.compare(
                "SQLite, a write after a large one",
                "before it",
                1500,
                delivered(1500, used, SqliteBenchmark::updateOne),
                delivered(1500, fresh, SqliteBenchmark::updateOne));
    }

    @Test
    void withoutAPool() throws Exception {
        String[] more = IntStream.range(2, 20)
                .mapToObj(i -> App.table("orders_" + i, true))
                .toArray(String[]::new);
        String bare = url(more);
        String observed = url(more);
        App without = closing(new App(
                bare, "observer.enabled=false", "spring.datasource.type=" + DriverManagerDataSource.class.getName()));
        App with = closing(new App(
                observed, "observer.tables=*", "spring.datasource.type=" + DriverManagerDataSource.class.getName()));
        // Otherwise the bare side would remove and make the WAL's files for each read.
        Sql.column(closing(DriverManager.getConnection(bare)), "SELECT count(*) FROM other");
        Costs.compare(
                "SQLite, a read with no pool, 20 tables",
                "without Observer",
                100,
                () -> with.read("other", 100),
                () -> without.read("other", 100));
    }

    @Test
    void stampingUpdateAll() throws Exception {
        String[] table = {App.bulkInsert("orders", 0, BULK), "ALTER TABLE orders ADD updated_at TEXT"};
        App bare = closing(App.bare(url(table)));
        App app = closing(new App(url(table)));
        StampingRepository orders = app.bean(StampingRepositories.class).table("orders");
        Costs.compare(
                "SQLite, `updateAll`, a row",
                "a JDBC batch without Observer",
                BULK,
                () -> {
                    long quantity = App.nextIds(1);
                    app.bean(TransactionTemplate.class)
                            .executeWithoutResult(status -> orders.updateAll(IntStream.range(0, BULK)
                                    .mapToObj(id -> Map.of("id", id, "quantity", quantity))
                                    .toList()));
                    app.awaitDelivery();
                },
                () -> {
                    long quantity = App.nextIds(1);
                    bare.bean(TransactionTemplate.class)
                            .executeWithoutResult(status -> bare.jdbc()
                                    .batchUpdate(
                                            "UPDATE orders SET quantity = ?, updated_at = ? WHERE id = ?",
                                            IntStream.range(0, BULK)
                                                    .mapToObj(id ->
                                                            new Object[] {quantity, "2026-01-01 00:00:00.000", id})
                                                    .toList()));
                });
    }

    @Test
    void liveQuery() throws Exception {
        App app = closing(new App(url(App.bulkInsert("orders", 0, BULK))));
        Costs.compareLiveQuery("SQLite, a live query of 10,000 rows", app, "SELECT * FROM orders", 3);
    }
}
