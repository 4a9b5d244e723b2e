package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Ordinary values arrive whole, and one that cannot is located. */
class ReplicaValuesTest {

    @Test
    void postgresReadsWhatApplicationsStoreInSqlite() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.source.execute(
                    "CREATE TABLE t (id TEXT PRIMARY KEY, a TEXT, b TEXT, c TEXT, d TEXT, e BLOB, f TEXT, g TEXT)");
            pair.target.execute(
                    "CREATE TABLE t (id timestamptz(3) PRIMARY KEY, a timestamptz, b timestamptz, c timestamp, d text[], e jsonb, f bytea[], g varchar(3))");
            TestApp app = pair.start();
            app.awaitDelivery();
            app.jdbc()
                    .update(
                            "INSERT INTO t VALUES ('2024-01-02T03:04:05.123456Z', ?, ?, '2024-01-02T04:04:05+01:00', ?, jsonb('{\"a\":[1]}'), '[[\"AP8=\"]]', 'abc')",
                            new Timestamp(1704164645678L),
                            ZonedDateTime.parse("2024-01-02T04:04:05+01:00[Europe/Paris]"),
                            "[\"a,\\\"\\u00e9\\n\\/\", null, 1.5, {\"k\": \"}\"}]");
            pair.awaitRows(
                    "SELECT concat_ws('|', a AT TIME ZONE 'UTC', b AT TIME ZONE 'UTC', c, array_to_string(d, '|', '-'), e, f[1][1]) AS v FROM t",
                    "{v=2024-01-02 03:04:05.678|2024-01-02 03:04:05|2024-01-02 03:04:05|a,\"\u00e9\n/|-|1.5|{\"k\": \"}\"}|{\"a\": [1]}|\\x00ff}");

            app.execute("UPDATE t SET g = 'abcdef'");
            app.awaitState(
                    Pair.REPLICA,
                    DurableConsumers.State.RETRYING,
                    "column \"g\" of table public.t",
                    "22001",
                    "change at position");
            assertThat(app.status(Pair.REPLICA).reason()).doesNotContain("abcdef");
            app.execute("UPDATE t SET g = 'a' || char(0)");
            app.awaitState(Pair.REPLICA, DurableConsumers.State.RETRYING, "column \"g\" of table public.t", "22021");
            app.execute("UPDATE t SET g = 'xyz'");
            pair.awaitRows("SELECT g FROM t", "{g=xyz}");

            // The target has rounded the key.
            app.execute("DELETE FROM t");
            pair.awaitRows("SELECT g FROM t");
        }
    }

    @Test
    void sqlitesDriverReadsTimesBackAsTheyWere() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, at timestamptz, wall timestamp, day date, clock time)",
                    "INSERT INTO t VALUES (1, '2024-01-02 03:04:05.987654+00', '2024-07-02 03:04:05', '2024-02-29', '10:20:30.5')");
            pair.target.execute(
                    "CREATE TABLE t (id INTEGER PRIMARY KEY, at TIMESTAMP, wall DATETIME, day DATE, clock TIME)");
            pair.start();
            pair.awaitRows("SELECT strftime('%H:%M:%f', at) AS utc FROM t", "{utc=03:04:05.987}");
            List<Long> read = pair.target
                    .jdbc()
                    .queryForObject(
                            "SELECT * FROM t",
                            (row, number) -> List.of(
                                    row.getTimestamp("at").getTime(),
                                    row.getTimestamp("wall").getTime(),
                                    row.getDate("day").getTime(),
                                    row.getTime("clock").getTime()));
            assertThat(read)
                    .containsExactly(
                            Instant.parse("2024-01-02T03:04:05.987Z").toEpochMilli(),
                            Timestamp.valueOf("2024-07-02 03:04:05").getTime(),
                            java.sql.Date.valueOf("2024-02-29").getTime(),
                            Time.valueOf("10:20:30").getTime() + 500);
        }
    }

    @Test
    void arraysKeepTheirBoundsAndDelimitersInATableWithoutAKey() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_POSTGRES)) {
            pair.both(
                    "CREATE DOMAIN code AS varchar(3)",
                    "CREATE DOMAIN numbers AS int[]",
                    "CREATE TABLE t (id int, a box[], b int[], c code[], d numbers, e json, f char(3)[], g numbers[], h numeric)");
            String values =
                    ", '{(3,4),(1,2);(7,8),(5,6)}', '[0:1]={5,6}', '{abc}', '[-1:-1]={1}', '{ }', '{a}', '{\"{1,2}\"}', 1.0)";
            pair.source.execute("INSERT INTO t VALUES (1" + values);
            pair.start().awaitDelivery();
            pair.app.execute(
                    "INSERT INTO t VALUES (2" + values, "INSERT INTO t VALUES (2" + values.replace("1.0", "1.00"));
            pair.awaitEqual("(SELECT t::text FROM t) texts");
            pair.app.execute("DELETE FROM t WHERE scale(h) = 2");
            pair.awaitEqual("(SELECT t::text FROM t) texts");
        }
    }
}
