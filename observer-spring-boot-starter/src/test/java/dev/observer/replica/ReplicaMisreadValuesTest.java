package dev.observer.replica;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A value that the target's type would turn into another arrives as it is, or stops the replica. */
class ReplicaMisreadValuesTest {

    @Test
    void sqlitesAffinityChangesNoText() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.source.execute("CREATE TABLE t (id int PRIMARY KEY, doc json, bits bit(4), ratio float8, amount text)");
            pair.target.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, doc json, bits bit(4), ratio TEXT, amount NUMERIC)");
            TestApp app = pair.start();
            app.execute("INSERT INTO t VALUES (1, '-1.25', '1100', 0.1::float8 + 0.2, '1.50')");
            pair.awaitRows(
                    "SELECT concat_ws(' ', doc, bits, ratio, amount) AS v FROM t",
                    "{v=-1.25 1100 0.30000000000000004 1.5}");

            for (String change : List.of("doc = '9223372036854775808'", "bits = '0011'", "doc = '1.10'")) {
                app.execute("UPDATE t SET doc = '{}', bits = '1000'", "UPDATE t SET " + change);
                app.awaitState(
                        Pair.REPLICA,
                        DurableConsumers.State.RETRYING,
                        "column \"" + change.substring(0, change.indexOf(' ')) + "\" of table main.t",
                        "Declare the column TEXT");
            }

            pair.target.execute(
                    "DROP TABLE t", "CREATE TABLE t (id int PRIMARY KEY, doc ANY, bits TEXT, ratio REAL, amount TEXT) STRICT");
            pair.awaitRows("SELECT doc, amount FROM t", "{amount=1.50, doc=1.10}");
        }
    }

    @Test
    void postgresGuessesAtNoTime() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.source.execute(
                    "CREATE TABLE t (id INTEGER PRIMARY KEY, day DATE, at TEXT, wall TEXT, days TEXT, span TEXT, who TEXT)");
            pair.target.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, day date, at timestamptz, wall timestamp, days date[], span daterange, who name)");
            TestApp app = pair.start();
            String certain = "REPLACE INTO t VALUES (1, '20240701', '2024/07/01 12:00:00+02', '1 Jul 2024 3:04 PM',"
                    + " '[0:1]={infinity,NULL}', '[2024-01-02,)', 'me')";
            app.execute(certain);
            pair.awaitRows(
                    "SELECT concat_ws('|', day, at AT TIME ZONE 'UTC', wall, days, span, who) AS v FROM t",
                    "{v=2024-07-01|2024-07-01 10:00:00|2024-07-01 15:04:00|[0:1]={infinity,NULL}|[2024-01-02,)|me}");

            for (String change : List.of(
                    "at = 'now'",
                    "day = '01/02/2024'",
                    "at = '2024-07-01 12:00 IST'",
                    "wall = '2024/07/01 12:00+02'",
                    "days = '{today}'",
                    "span = '[today,)'",
                    "who = hex(zeroblob(32))")) {
                app.execute("BEGIN", certain, "UPDATE t SET " + change, "COMMIT");
                app.awaitState(
                        Pair.REPLICA,
                        DurableConsumers.State.RETRYING,
                        "column \"" + change.substring(0, change.indexOf(' ')) + "\" of table public.t",
                        "it a text column");
            }
        }
    }
}
