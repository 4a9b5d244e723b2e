package dev.observer.benchmark;

import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What many tables and partitions cost PostgreSQL, in its processes' CPU time. The server must be on this machine. */
class PostgresCatalogBenchmark extends DatabaseTest {

    private static final Results RESULTS = new Results("PostgreSQL, many tables", "server CPU", "detail");
    private static final String NO_CHECKS = "observer.schema-check-interval=1h";

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    private static String table(int number) {
        return App.table("orders_" + number, false);
    }

    private static String[] statements(int count, IntFunction<String> statement) {
        return IntStream.range(0, count).mapToObj(statement).toArray(String[]::new);
    }

    private static List<Long> ownBackends(TestDatabase of) {
        return of.jdbc()
                .queryForList(
                        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'observer%'",
                        Long.class);
    }

    private static double cpuMillis(List<Long> backends) {
        return backends.stream()
                .map(pid -> ProcessHandle.of(pid)
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElseThrow())
                .mapToLong(Duration::toMillis)
                .sum();
    }

    /** The server's milliseconds for statements on one of the application's connections. */
    private static double cost(TestApp app, String... statements) throws SQLException {
        try (Connection connection = app.connect()) {
            List<Long> backend = List.of(Long.valueOf(
                    Sql.column(connection, "SELECT pg_backend_pid()").get(0)));
            double before = cpuMillis(backend);
            Sql.run(connection, statements);
            return cpuMillis(backend) - before;
        }
    }

    @Test
    void migration() throws Exception {
        double few = migrate(100, true);
        double many = migrate(400, true);
        RESULTS.add(
                "400 `CREATE TABLE`s in one transaction, ms",
                many,
                Results.number(few) + " for 100" + "; without the starter " + Results.number(migrate(400, false)));
    }

    private double migrate(int tables, boolean observed) throws Exception {
        try (TestDatabase own = newDatabase();
                TestApp app = own.start("observer.enabled=" + observed, NO_CHECKS)) {
            return cost(app, statements(tables + 2, i -> i == 0 ? "BEGIN" : i > tables ? "COMMIT" : table(i)));
        }
    }

    @Test
    void manyTables() throws Exception {
        database.execute(statements(2000, PostgresCatalogBenchmark::table));
        TestApp app = start();
        app.awaitDelivery();
        // The first check after the installation goes through all tables.
        TimeUnit.SECONDS.sleep(4);
        List<Long> backends = ownBackends(database);
        RESULTS.add(
                "idle with 2,000 observed tables, % of a core",
                percentWhileIdle(backends, () -> {}),
                Results.number(percentWhileIdle(backends, () -> database.execute("SELECT pg_current_xact_id()")))
                        + " while other transactions commit");

        double before = cpuMillis(backends);
        int subscriptions = 100;
        double seconds = Rounds.seconds(() -> {
            for (int i = 0; i < subscriptions; i++) {
                app.observer().subscribe(event -> {}, "orders_" + i).close();
            }
        });
        RESULTS.add(
                "`subscribe()` to one of 2,000 observed tables, ms",
                (cpuMillis(backends) - before) / subscriptions,
                Results.number(seconds * 1000 / subscriptions) + " ms for the caller");
    }

    private static double percentWhileIdle(List<Long> backends, Runnable eachSecond) throws InterruptedException {
        int seconds = 5;
        double before = cpuMillis(backends);
        for (int i = 0; i < seconds; i++) {
            eachSecond.run();
            TimeUnit.SECONDS.sleep(1);
        }
        return (cpuMillis(backends) - before) / seconds / 10;
    }

    @Test
    void droppingAPartition() throws Exception {
        double many = dropOneOf(300, true);
        RESULTS.add(
                "dropping one of 300 partitions, ms",
                many,
                Results.number(dropOneOf(30, true)) + " for one of 30; without the starter "
                        + Results.number(dropOneOf(300, false)));
    }

    private double dropOneOf(int partitions, boolean observed) throws Exception {
        int dropped = 20;
        try (TestDatabase own = newDatabase()) {
            own.execute("CREATE TABLE sale (id INTEGER) PARTITION BY LIST (id)");
            own.execute(statements(
                    partitions, i -> "CREATE TABLE sale_" + i + " PARTITION OF sale FOR VALUES IN (" + i + ")"));
            try (TestApp app = own.start("observer.enabled=" + observed, NO_CHECKS)) {
                return cost(app, statements(dropped, i -> "DROP TABLE sale_" + i)) / dropped;
            }
        }
    }
}
