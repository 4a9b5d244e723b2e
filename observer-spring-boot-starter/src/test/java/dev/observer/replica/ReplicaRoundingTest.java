package dev.observer.replica;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** A number arrives with all its digits, or stops the replica. */
class ReplicaRoundingTest {

    private static void assertEachStops(TestApp app, String reset, String... changes) {
        for (String change : changes) {
            app.execute("BEGIN", reset, "UPDATE t SET " + change, "COMMIT");
            app.awaitState(
                    Pair.REPLICA,
                    DurableConsumers.State.RETRYING,
                    "column \"" + change.substring(0, change.indexOf(' ')) + "\"",
                    "would round a number");
        }
    }

    @Test
    void sqliteRoundsNothing() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.source.execute("CREATE TABLE t (id int PRIMARY KEY, a numeric(30, 10), b bigint, c text, d numeric)");
            pair.target.execute("CREATE TABLE t (id int PRIMARY KEY, a numeric(30, 10), b REAL, c DECIMAL, d TEXT)");
            TestApp app = pair.start();
            app.execute(
                    "INSERT INTO t VALUES (1, 9007199254740993, 5, '19.990000000000000000', 1.00000000000000000001)");
            pair.awaitRows(
                    "SELECT concat_ws(' ', a, b, c, d) AS v FROM t",
                    "{v=9007199254740993 5.0 19.99 1.00000000000000000001}");

            assertEachStops(
                    app,
                    "UPDATE t SET a = 1, b = 1, c = '1'",
                    "a = 12345678901.0123456789",
                    "b = 9007199254740993",
                    "c = '0.12345678901234567891'");
        }
    }

    @Test
    void postgresRoundsNothingButTheNoiseOfARealNumber() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.source.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a REAL, b REAL, c INTEGER, d TEXT, e TEXT)");
            pair.target.execute(
                    "CREATE DOMAIN price AS numeric(5, 2)",
                    "CREATE TABLE t (id int PRIMARY KEY, a price, b float4, c float8, d numeric(5, 1)[], e money)");
            TestApp app = pair.start();
            String exact = "REPLACE INTO t VALUES (1, 100.1 - 100, 0.1, 7, '[1.50]', '2.25')";
            app.execute(exact);
            pair.awaitRows("SELECT concat_ws(' ', a, b, c, d, e::numeric) AS v FROM t", "{v=0.10 0.1 7 {1.5} 2.25}");

            assertEachStops(
                    app,
                    exact,
                    "a = 1.005",
                    "b = 3.14159265358979",
                    "c = 9007199254740993",
                    "d = '[1, 1.25]'",
                    "e = '0.001'");
        }
    }
}
