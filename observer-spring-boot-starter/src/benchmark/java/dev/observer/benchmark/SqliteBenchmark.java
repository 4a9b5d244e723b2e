package dev.observer.benchmark;

import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the starter costs on SQLite, against the bare pool. */
class SqliteBenchmark extends DatabaseTest {
    private static final int[][] SHAPES = {{2000, 1}, {700, 10}, {3, 10_000}};
    private static final double[] TARGETS = {1.6, 1.7, 2.5};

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

    @Test
    void writes() throws Exception {
        String trigger =
                "CREATE TRIGGER own AFTER UPDATE OF price ON orders BEGIN UPDATE orders SET note = 'repriced' WHERE id = NEW.id; END";
        List<App> apps = List.of(
                closing(App.bare(url("a"))),
                closing(new App(url("b"))),
                closing(App.bare(url("c", trigger))),
                closing(new App(url("d", trigger))),
                closing(new App(url("e"), "observer.sqlite.durable=always")));
        for (int i = 0; i < SHAPES.length; i++) {
            int[] shape = SHAPES[i];
            Rounds rounds = new Rounds(
                    4,
                    15,
                    apps.stream()
                            .<Rounds.Side>map(app -> () -> app.timeToListener(shape[0], shape[1]) / shape[0] * 1e6)
                            .toArray(Rounds.Side[]::new));
            String name = "SQLite, "
                    + (shape[1] == 1 ? "one row" : shape[1] == 10 ? "ten-row transaction" : "10,000-row batch");
            Report.atMost(name + ", time to the listener", TARGETS[i], rounds.ratio(1, 0), micros(rounds, 1, 0));
            Report.atMost(
                    "the same, with triggers of its own", TARGETS[i] * 1.25, rounds.ratio(3, 2), micros(rounds, 3, 2));
            Report.add("the same, in durable mode", "none", Report.number(rounds.ratio(4, 0)), micros(rounds, 4, 0));
        }
    }

    @Test
    void writesOfOneValue() throws Exception {
        double[] targets = {1.5, 2.3, 4.0};
        String ignore = "observer.sqlite.other-writers=ignore";
        String durable = "observer.sqlite.durable=always";
        List<App> apps = List.of(
                closing(App.bare(url("a"))),
                closing(new App(url("b"))),
                closing(new App(url("c"), ignore)),
                closing(new App(url("d"), durable)),
                closing(new App(url("e"), durable, ignore)));
        List<String> others =
                List.of("ignoring other writers", "in durable mode", "in durable mode, ignoring other writers");
        for (int i = 0; i < SHAPES.length; i++) {
            int[] shape = SHAPES[i];
            Rounds rounds = new Rounds(
                    3,
                    7,
                    apps.stream()
                            .<Rounds.Side>map(app -> () -> app.timeWithOneValue(shape[0], shape[1]) / shape[0] * 1e6)
                            .toArray(Rounds.Side[]::new));
            Report.atMost(
                    "SQLite, one value bound, rows in a transaction: " + shape[1],
                    targets[i],
                    rounds.ratio(1, 0),
                    micros(rounds, 1, 0));
            for (int side = 2; side < apps.size(); side++) {
                Report.add(
                        "the same, " + others.get(side - 2),
                        "none",
                        Report.number(rounds.ratio(side, 0)),
                        micros(rounds, side, 0));
            }
        }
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
        Report.atMost(name + ", read by key, time", 1.05, reads.ratio(1, 0), micros(reads, 1, 0));
        Rounds writes = new Rounds(
                5,
                15,
                () -> Rounds.seconds(() -> bare.insert("other", times, 1)) / times * 1e6,
                () -> Rounds.seconds(() -> observed.insert("other", times, 1)) / times * 1e6);
        Report.atMost(name + ", write to an unobserved table, time", 1.15, writes.ratio(1, 0), micros(writes, 1, 0));
    }

    static String micros(Rounds rounds, int side, int to) {
        return Report.number(rounds.median(side)) + " µs against " + Report.number(rounds.median(to));
    }
}
