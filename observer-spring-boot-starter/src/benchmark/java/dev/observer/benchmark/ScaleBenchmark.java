package dev.observer.benchmark;

import dev.observer.support.DatabaseTest;
import dev.observer.support.Jvm;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

/** Replicas, growth and start-up, on both databases. */
@ParameterizedClass
@ValueSource(strings = {"SQLite", "PostgreSQL"})
class ScaleBenchmark extends DatabaseTest {
    private static final Results RESULTS = new Results("time", "ratio", "detail");

    private final String name;
    private final boolean sqlite;

    ScaleBenchmark(String name) {
        this.name = name;
        this.sqlite = name.equals("SQLite");
    }

    @Override
    protected TestDatabase newDatabase() {
        return withTables(1);
    }

    private TestDatabase withTables(int count) {
        TestDatabase made = sqlite ? new SqliteDatabase() : new PostgresDatabase();
        made.execute(IntStream.range(0, count)
                .mapToObj(i -> App.table(i == 0 ? "orders" : "orders_" + i, sqlite))
                .toArray(String[]::new));
        return made;
    }

    @Test
    void replica() throws Exception {
        Rounds rounds = new Rounds(
                1,
                3,
                () -> {
                    try (TestDatabase target = newDatabase();
                            App app = App.bare(target.url())) {
                        return Rounds.seconds(() -> app.insert("orders", 100, 1000));
                    }
                },
                this::catchUp);
        RESULTS.add(
                name + ", a replica catching up on 100,000 rows, against JDBC batches",
                rounds.ratio(1, 0),
                Results.number(rounds.median(1)) + " s against " + Results.number(rounds.median(0)));
    }

    private double catchUp() throws Exception {
        try (TestDatabase source = newDatabase();
                TestDatabase target = newDatabase()) {
            Object[] replica = {"observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=orders"};
            try (App app = new App(source.url(), replica)) {
                app.awaitDelivery();
            }
            try (App writer = new App(source.url())) {
                writer.insert("orders", 1000, 100);
            }
            try (App app = new App(source.url(), replica)) {
                double seconds = Rounds.seconds(app::awaitDelivery);
                Assert.state(
                        target.jdbc().queryForObject("SELECT count(*) FROM orders", Integer.class) == 100_000,
                        "rows were lost");
                return seconds;
            }
        }
    }

    @Test
    void moreRows() throws Exception {
        App app = closing(new App(database.url()));
        long[] heap = new long[2];
        Rounds rounds = new Rounds(1, 3, () -> perChange(app, 20_000, heap, 0), () -> perChange(app, 200_000, heap, 1));
        RESULTS.add(
                name + ", per change with ten times the rows (200,000)",
                rounds.ratio(1, 0),
                micros(rounds) + "; heap afterwards " + (heap[1] >> 20) + " MB against " + (heap[0] >> 20));
    }

    private static double perChange(App app, int rows, long[] heap, int side) throws Exception {
        double micros = app.timeToListener(rows / 1000, 1000) / rows * 1e6;
        System.gc();
        heap[side] = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return micros;
    }

    @Test
    void moreTables() throws Exception {
        App few = closing(new App(closing(withTables(20)).url(), "observer.tables=*"));
        App many = closing(new App(closing(withTables(200)).url(), "observer.tables=*"));
        compare("ten times the tables (200)", few, many);
    }

    @Test
    void moreLog() throws Exception {
        App little = closing(new App(database.url(), "observer.sqlite.durable=always"));
        App much = closing(new App(closing(newDatabase()).url(), "observer.sqlite.durable=always"));
        little.timeToListener(2000, 10);
        much.timeToListener(2000, 100);
        compare("ten times the retained log (200,000)", little, much);
    }

    private void compare(String what, App small, App large) throws Exception {
        Rounds rounds =
                new Rounds(2, 5, () -> small.timeToListener(2000, 1) * 500, () -> large.timeToListener(2000, 1) * 500);
        RESULTS.add(name + ", per change with " + what, rounds.ratio(1, 0), micros(rounds));
    }

    private static String micros(Rounds rounds) {
        return Results.number(rounds.median(1)) + " µs against " + Results.number(rounds.median(0));
    }

    /** A whole JVM that starts the smallest application and runs one query. */
    public static final class Start {
        private Start() {}

        public static void main(String[] arguments) throws SQLException {
            try (App app = new App(arguments[0], "observer.tables=*", "observer.enabled=" + arguments[1]);
                    Connection connection = app.dataSource().getConnection()) {
                Sql.run(connection, "SELECT 1");
            }
        }
    }

    @Test
    void startUp() throws Exception {
        String url = closing(withTables(200)).url();
        Rounds rounds = new Rounds(1, 3, () -> start(url, false), () -> start(url, true));
        RESULTS.add(
                name + ", start-up with 200 observed tables",
                rounds.ratio(1, 0),
                Results.number(rounds.median(1)) + " s against " + Results.number(rounds.median(0)));
    }

    private static double start(String url, boolean observed) throws Exception {
        return Rounds.seconds(() -> {
            try (Jvm jvm = new Jvm("256m", Start.class, url, String.valueOf(observed))) {
                jvm.assertSucceeds();
            }
        });
    }
}
