package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types that differ between the databases. */
class ReplicaTypesTest {
    private static final String POSTGRES =
            "CREATE TABLE t (id uuid PRIMARY KEY, flag boolean, amount numeric, at timestamptz, day date, data bytea, doc jsonb, small real)";
    private static final String SQLITE =
            "CREATE TABLE t (id TEXT PRIMARY KEY, flag INTEGER, amount TEXT, at TEXT, day TEXT, data BLOB, doc TEXT, small REAL)";
    private static final String ID = "'123e4567-e89b-12d3-a456-426614174000'";

    @Test
    void fromSqliteToPostgres() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_POSTGRES)) {
            pair.source.execute(
                    SQLITE.replace("at TEXT", "at"),
                    "INSERT INTO t VALUES (" + ID
                            + ", 1, '1.10', '2024-01-02 03:04:05.678', '2024-01-02', x'00ff', '{\"a\": 1}', 0.5)");
            pair.target.execute(POSTGRES);
            TestApp app = pair.start();
            String query =
                    "SELECT concat_ws(' ', flag, amount, at AT TIME ZONE 'UTC', day, data, doc, small) AS v FROM t";
            pair.awaitRows(query, "{v=t 1.10 2024-01-02 03:04:05.678 2024-01-02 \\x00ff {\"a\": 1} 0.5}");
            app.execute("UPDATE t SET flag = 0, day = '20240102', at = 1704164645000, data = 'hi', doc = NULL");
            pair.awaitRows(query, "{v=f 1.10 2024-01-02 03:04:05 2024-01-02 \\x6869 0.5}");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"date_class=integer", "date_precision=seconds", "date_class=real", "date_class=text"})
    void timesArriveAsTheSqliteDriverWroteThem(String options) {
        try (TestDatabase source = new SqliteDatabase("journal_mode=WAL&busy_timeout=20000&" + options);
                TestDatabase target = Pair.Kind.POSTGRES.create()) {
            source.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, day DATE, clock TIME, wall TEXT, at DATETIME)");
            target.execute("CREATE TABLE t (id int PRIMARY KEY, day date, clock time, wall timestamp, at timestamptz)");
            Object[] times = {
                java.sql.Date.valueOf("1971-06-15"),
                Time.valueOf("10:20:30"),
                Timestamp.valueOf("1969-07-20 20:17:40"),
                Timestamp.from(Instant.parse("2024-02-29T12:00:00Z"))
            };
            source.jdbc().update("INSERT INTO t VALUES (1, ?, ?, ?, ?)", times);
            try (TestApp app = Pair.push(source, target)) {
                app.awaitDelivery();
                app.jdbc().update("INSERT INTO t VALUES (2, ?, ?, ?, ?)", times);

                String expected = "{v=1971-06-15 10:20:30 1969-07-20 20:17:40 2024-02-29 12:00:00}";
                TestApp.eventually(() -> assertThat(Pair.rows(
                                target, "SELECT concat_ws(' ', day, clock, wall, at AT TIME ZONE 'UTC') AS v FROM t"))
                        .containsExactly(expected, expected));
            }
        }
    }

    @Test
    void fromPostgresToSqlite() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE)) {
            pair.source.execute(
                    POSTGRES.replace("doc jsonb", "doc text[]"),
                    "INSERT INTO t VALUES (" + ID
                            + ", true, 12345678901234567890.10, '2024-01-02 05:04:05.678901+02', 'infinity', '\\x00ff', '{a,NULL}', 0.1)");
            pair.target.execute(SQLITE);
            pair.start();
            pair.awaitRows(
                    "SELECT concat_ws(' ', id, flag, amount, at, day, hex(data), doc, small) AS v FROM t",
                    "{v=123e4567-e89b-12d3-a456-426614174000 1 12345678901234567890.10 2024-01-02 03:04:05.678901 infinity 00FF [\"a\",null] 0.1}");
        }
    }

    @Test
    void betweenPostgresDatabasesEveryValueIsExact() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_POSTGRES)) {
            pair.both(
                    "CREATE TYPE mood AS ENUM ('glad')",
                    "CREATE TABLE t (id int PRIMARY KEY, a mood, b interval, c timestamp[], d numeric, e float8, f time, g date, h money, i bit(2), j json, k bytea[], l boolean[], m timetz, n timestamptz)");
            String values =
                    ", 'glad', '1 mon -2 days', '{{infinity},{\"0044-03-15 12:00 BC\"}}', 'NaN', '-Infinity', '24:00', '12345-01-01', 1.5, '10', ' null', ARRAY['\\x22'::bytea], '{t,NULL}', '01:02+03', '-infinity')";
            pair.source.execute("INSERT INTO t VALUES (1" + values);
            pair.start().awaitDelivery();
            pair.app.execute("INSERT INTO t VALUES (2" + values);
            pair.awaitEqual("(SELECT t::text FROM t) texts");
        }
    }

    @Test
    void keysThatShiftUnderADeferrableConstraintLoseNoRow() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_POSTGRES)) {
            pair.both("CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, v text, u int UNIQUE DEFERRABLE)");
            pair.source.execute("INSERT INTO t SELECT i, 'v' || i, i FROM generate_series(1, 4) i");
            TestApp app = pair.start();
            for (String change : List.of("u = 5 - u", "id = 5 - id", "id = id + 1", "id = id - 1")) {
                pair.awaitEqual("t");
                app.execute("UPDATE t SET " + change);
            }
            pair.awaitEqual("t");
        }
    }

    @Test
    void aKeyThatChangesOnlyItsCaseStays() {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_SQLITE)) {
            pair.both(
                    "CREATE TABLE t (id TEXT COLLATE NOCASE PRIMARY KEY)",
                    "CREATE TABLE c (id INTEGER PRIMARY KEY, t TEXT REFERENCES t)");
            pair.source.execute("INSERT INTO t VALUES ('a'), ('b')");
            pair.start().awaitDelivery();
            pair.app.execute("UPDATE t SET id = 'A' WHERE id = 'a'");
            pair.awaitEqual("t");
            pair.app.execute("REPLACE INTO t VALUES ('B')");
            pair.awaitEqual("t");
        }
    }
}
