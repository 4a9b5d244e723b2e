package dev.observer.benchmark;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

/** What the starter costs on SQLite, against the bare pool. */
class SqliteBenchmark extends DatabaseTest {
    private static final String IGNORE = "observer.sqlite.other-writers=ignore";
    private static final String DURABLE = "observer.sqlite.durable=always";

    /** Each with the transactions in a round, and its targets with all values bound and with one. */
    private static final List<Load> SHAPES = List.of(
            new Load("one row", 3000, 1, 1.5, 1.5),
            new Load("ten-row transaction", 700, 10, 1.7, 2.3),
            new Load("10,000-row batch", 2, 10_000, 2.5, 4.0));

    private record Load(String name, int transactions, int rows, double allBound, double oneBound) {}

    private interface Workload {
        double seconds(App app, int transactions, int rows) throws Exception;
    }

    static class Consumer {
        final AtomicLong heard = new AtomicLong();

        @ChangeListener(tables = "orders", durable = "counter")
        void on(RowChange change) {
            heard.incrementAndGet();
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    private String url(String name, String... more) throws SQLException {
        String url = "jdbc:sqlite:" + ((SqliteDatabase) database).file(name) + "?journal_mode=WAL&synchronous=NORMAL";
        try (Connection connection = DriverManager.getConnection(url)) {
            Sql.run(connection, App.table("orders", true), App.table("other", true));
            App.insert(connection, "other", -1, 1);
            Sql.run(connection, more);
        }
        return url;
    }

    /** In microseconds per transaction. */
    private static Rounds rounds(Load shape, Workload workload, List<App> apps) throws Exception {
        return new Rounds(
                5,
                11,
                apps.stream()
                        .<Rounds.Side>map(app -> () ->
                                workload.seconds(app, shape.transactions(), shape.rows()) / shape.transactions() * 1e6)
                        .toArray(Rounds.Side[]::new));
    }

    private static void note(String measure, Rounds rounds, int side) throws IOException {
        Results.add(measure, "none", Results.number(rounds.ratio(side, 0)), micros(rounds, side, 0));
    }

    @Test
    void writes() throws Exception {
        String trigger =
                "CREATE TRIGGER own AFTER UPDATE OF price ON orders BEGIN UPDATE orders SET note = 'repriced' WHERE id = NEW.id; END";
        List<App> apps = List.of(
                closing(App.bare(url("a"))),
                closing(new App(url("b"))),
                closing(App.bare(url("c", trigger))),
                closing(new App(url("d", trigger))),
                closing(new App(url("e"), DURABLE)));
        for (Load shape : SHAPES) {
            Rounds rounds = rounds(shape, App::timeToListener, apps);
            Results.atMost(
                    "SQLite, " + shape.name() + ", all values bound",
                    shape.allBound(),
                    rounds.ratio(1, 0),
                    micros(rounds, 1, 0));
            Results.atMost(
                    "the same, with triggers of its own",
                    shape.allBound() * 1.25,
                    rounds.ratio(3, 2),
                    micros(rounds, 3, 2));
            note("the same, in durable mode", rounds, 4);
        }
    }

    @Test
    void writesOfOneValue() throws Exception {
        List<App> apps = List.of(
                closing(App.bare(url("a"))),
                closing(new App(url("b"))),
                closing(new App(url("c"), IGNORE)),
                closing(new App(url("d"), DURABLE)));
        for (Load shape : SHAPES) {
            Rounds rounds = rounds(shape, App::timeWithOneValue, apps);
            Results.atMost(
                    "SQLite, " + shape.name() + ", one value bound",
                    shape.oneBound(),
                    rounds.ratio(1, 0),
                    micros(rounds, 1, 0));
            note("the same, ignoring other writers", rounds, 2);
            note("the same, in durable mode", rounds, 3);
        }
    }

    @Test
    void writesWithAConsumer() throws Exception {
        Consumer consumer = new Consumer();
        App app = closing(new App(url("b"), consumer));
        Rounds rounds = rounds(SHAPES.get(0), App::timeToListener, List.of(closing(App.bare(url("a"))), app));
        Assert.state(consumer.heard.get() == app.counter().heard.get(), "the consumer was not waited for");
        Results.atMost(
                "SQLite, one row in durable mode, with a consumer", 3.5, rounds.ratio(1, 0), micros(rounds, 1, 0));
    }

    @Test
    void writesAmongManyTables() throws Exception {
        Rounds rounds = rounds(SHAPES.get(0), App::timeToListener, List.of(withTables(20), withTables(200)));
        Results.atMost("SQLite, one row with 200 tables, against 20", 1.15, rounds.ratio(1, 0), micros(rounds, 1, 0));
    }

    private App withTables(int count) throws SQLException {
        String[] more = IntStream.range(2, count)
                .mapToObj(i -> App.table("orders_" + i, true))
                .toArray(String[]::new);
        return closing(new App(url("with" + count, more), "observer.tables=*"));
    }

    @Test
    void whatIsNotObserved() throws Exception {
        compareUnobserved("SQLite", closing(App.bare(url("a"))), closing(new App(url("b"))), 3000);
    }

    static void compareUnobserved(String name, App bare, App observed, int times) throws Exception {
        Rounds reads = new Rounds(
                10,
                31,
                () -> Rounds.seconds(() -> bare.read("other", times)) / times * 1e6,
                () -> Rounds.seconds(() -> observed.read("other", times)) / times * 1e6);
        Results.atMost(name + ", read by key, time", 1.05, reads.ratio(1, 0), micros(reads, 1, 0));
        Rounds writes = new Rounds(
                5,
                15,
                () -> Rounds.seconds(() -> bare.insert("other", times, 1)) / times * 1e6,
                () -> Rounds.seconds(() -> observed.insert("other", times, 1)) / times * 1e6);
        Results.atMost(name + ", write to an unobserved table, time", 1.15, writes.ratio(1, 0), micros(writes, 1, 0));
    }

    static String micros(Rounds rounds, int side, int to) {
        return Results.number(rounds.median(side)) + " µs against " + Results.number(rounds.median(to));
    }
}
