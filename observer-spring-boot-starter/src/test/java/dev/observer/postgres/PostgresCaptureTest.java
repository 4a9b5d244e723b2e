package dev.observer.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.observer.RowChange;
import dev.observer.support.Mirror;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Every writer is heard, with exact values. */
class PostgresCaptureTest extends PostgresTest {

    @Test
    void twoInstancesHearEightContendingWritersInOneOrder() throws Exception {
        database.execute("CREATE TABLE account (id INTEGER PRIMARY KEY, n INTEGER)");
        List<TestApp> apps = List.of(start(), start());
        database.execute("INSERT INTO account SELECT i, 0 FROM generate_series(0, 5) i");
        Parallel.run(8, thread -> {
            Random random = new Random(thread);
            try (Connection connection =
                    thread % 3 == 2 ? database.connect() : apps.get(thread % 3).connect()) {
                connection.setAutoCommit(false);
                for (int i = 0; i < 150; i++) {
                    Sql.run(
                            connection,
                            "UPDATE account SET n = n + 1 WHERE id = " + random.nextInt(3),
                            "UPDATE account SET n = n + 1 WHERE id = " + (3 + random.nextInt(3)));
                    Sql.run(connection, i % 10 == 0 ? "ROLLBACK" : "COMMIT");
                }
            }
        });

        List<RowChange> changes = apps.get(0).events(RowChange.class);
        Mirror mirror = new Mirror();
        changes.forEach(mirror::apply);
        mirror.assertEquals(database.jdbc(), "account");
        assertThat(changes).hasSize(6 + 8 * 135 * 2);
        assertThat(apps.get(1).events(RowChange.class).stream()
                        .map(RowChange::id)
                        .toList())
                .isEqualTo(changes.stream().map(RowChange::id).toList());
    }

    @Test
    void isNotDelayedByAnOpenTransactionAndDoesNotSkipIt() throws SQLException {
        TestApp app = startWithTable();
        try (Connection slow = database.connect()) {
            Sql.run(slow, "BEGIN", "INSERT INTO t VALUES (1, 'slow')");
            database.execute("INSERT INTO t VALUES (2, 'quick')");
            assertThat(app.heard()).containsExactly("INSERT t {id=2, v=quick}");
            Sql.run(slow, "COMMIT");
        }
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=slow}");
    }

    @Test
    void hearsCopyTruncateAndAReplicaSession() throws Exception {
        TestApp app = startWithTable();
        try (Connection connection = database.connect()) {
            connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY t FROM STDIN", new StringReader("1\ta\n"));
        }
        postgres().admin().execute("SET session_replication_role = replica; TRUNCATE t");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "TRUNCATE t");
    }

    @Test
    void hearsAnotherInstanceByItsHintAndAnotherClientByPolling() {
        TestApp writer = startWithTable("observer.poll-interval=1h", NO_CHECKS);
        TestApp other = start("observer.poll-interval=1h", NO_CHECKS);
        other.awaitDelivery();
        writer.awaitDelivery();
        writer.execute("INSERT INTO t VALUES (1, 'a')");
        await().until(() -> !other.eventsSoFar().isEmpty());

        TestApp polling = start();
        database.execute("INSERT INTO t VALUES (2, 'b')");
        await().until(() -> !polling.eventsSoFar().isEmpty());
    }

    @Test
    void reportsPartitionsAsTheirRootWhateverTheirColumnOrder() {
        database.execute(
                "CREATE TABLE sale (id INTEGER, region TEXT, PRIMARY KEY (region, id)) PARTITION BY LIST (region)",
                "CREATE TABLE north (region TEXT NOT NULL, id INTEGER NOT NULL)",
                "ALTER TABLE sale ATTACH PARTITION north FOR VALUES IN ('n')");
        TestApp app = start(NO_CHECKS);
        app.execute(
                "INSERT INTO north VALUES ('n', 1)",
                "CREATE TABLE south PARTITION OF sale FOR VALUES IN ('s')",
                "UPDATE sale SET region = 's'");
        database.execute(
                "CREATE TABLE west PARTITION OF sale FOR VALUES IN ('w')",
                "ALTER TABLE sale RENAME COLUMN id TO n",
                "INSERT INTO sale VALUES (2, 'w'), (3, 'n')");
        app.execute("TRUNCATE sale", "TRUNCATE south");

        assertThat(app.heard())
                .containsExactly(
                        "INSERT sale {id=1, region=n}",
                        "DELETE sale {id=1, region=n}",
                        "INSERT sale {id=1, region=s}",
                        "INSERT sale {n=2, region=w}",
                        "INSERT sale {n=3, region=n}",
                        "TRUNCATE sale",
                        "MISSED sale");
    }

    @Test
    void reportsInheritingTablesAndOtherSchemasUnderTheirOwnNames() {
        database.execute(
                "CREATE SCHEMA billing",
                "CREATE TABLE parent (id INTEGER)",
                "CREATE TABLE billing.child (v TEXT) INHERITS (parent)",
                "INSERT INTO billing.child VALUES (1, 'a')");
        TestApp app = start("observer.tables=*.*");
        app.execute("UPDATE parent SET id = 2", "TRUNCATE parent");

        assertThat(app.heard())
                .containsExactly(
                        "UPDATE billing.child {id=1, v=a} {id=2, v=a}", "TRUNCATE parent", "TRUNCATE billing.child");
    }

    private static Map<String, Object> values() {
        Map<String, Object> values = new LinkedHashMap<>();
        values.put("1::int2", 1);
        values.put("3::quantity", 3);
        values.put("0.1::float8 + 0.2", 0.30000000000000004);
        values.put("'-Infinity'::float4", Float.NEGATIVE_INFINITY);
        values.put("1.50::numeric", new BigDecimal("1.50"));
        values.put("'NaN'::numeric", Double.NaN);
        values.put("'\\x00ff'::bytea", new byte[] {0, -1});
        values.put("''::text", "");
        values.put("NULL::text", null);
        values.put("E'\"(a,\\\\) \\n'::varchar", "\"(a,\\) \n");
        values.put("'0044-03-15 BC'::date", LocalDate.of(-43, 3, 15));
        values.put("'12345-01-02 03:04:05.123456'::timestamp", LocalDateTime.of(12345, 1, 2, 3, 4, 5, 123_456_000));
        values.put("'2024-01-02 09:00+09'::timestamptz", OffsetDateTime.parse("2024-01-02T00:00Z"));
        values.put("'infinity'::timestamptz", OffsetDateTime.MAX);
        values.put("'24:00'::time", LocalTime.MAX);
        values.put("'1 day 02:00'::interval", "1 day 02:00:00");
        values.put("'{\"k\":  \"\\u0000\", \"n\": 1e999999}'::json", "{\"k\":  \"\\u0000\", \"n\": 1e999999}");
        values.put("'null'::jsonb", "null");
        values.put("'[0:1][1:1]={{1},{NULL}}'::int8[]", List.of(List.of(1L), Collections.singletonList(null)));
        values.put("ARRAY['a,b', 'NULL', '', '{\"}']", List.of("a,b", "NULL", "", "{\"}"));
        values.put("ARRAY[3::quantity]", List.of(3));
        values.put("ARRAY[box '(1,1),(0,0)', box '(2,2),(0,0)']", List.of("(1,1),(0,0)", "(2,2),(0,0)"));
        values.put("ROW(1, 'x y')::pair", "(1,\"x y\")");
        values.put("repeat('large ', 2000000)", "large ".repeat(2_000_000));
        return values;
    }

    @Test
    void givesExactValuesWhateverTheWritersSettings() {
        Map<String, Object> values = values();
        List<String> expressions = List.copyOf(values.keySet());
        String select = IntStream.range(0, values.size())
                .mapToObj(i -> expressions.get(i) + " AS c" + i)
                .collect(joining(", ", "SELECT ", ""));
        database.execute(
                "CREATE DOMAIN quantity AS integer NOT NULL",
                "CREATE TYPE pair AS (a integer, b text)",
                "CREATE TABLE v AS " + select + " WITH NO DATA",
                "CREATE FUNCTION boom(v) RETURNS text LANGUAGE sql AS 'SELECT (1 / 0)::text'",
                "CREATE CAST (v AS text) WITH FUNCTION boom(v)");
        TestApp app = start();
        database.execute(
                "SET TimeZone = 'Asia/Tokyo'",
                "SET extra_float_digits = -3",
                "SET bytea_output = escape",
                "SET IntervalStyle = sql_standard",
                "BEGIN; SET LOCAL DateStyle = German; INSERT INTO v " + select + "; COMMIT");

        assertThat(app.events(RowChange.class).get(0).after().asMap().values().toArray())
                .isEqualTo(values.values().toArray());
    }

    @Test
    void keepsTheLayoutThatARowWasWrittenWithHoweverLateItIsRead() {
        TestApp app = startWithTable();
        app.context().stop();
        app.execute(
                "INSERT INTO t VALUES (1, '007')",
                "ALTER TABLE t ALTER COLUMN v TYPE integer USING v::integer",
                "INSERT INTO t VALUES (2, 8)",
                "DROP TABLE t");
        app.context().start();

        assertThat(app.heard())
                .containsExactly("INSERT t {id=1, v=007}", "ALTERED t [id, v]", "INSERT t {id=2, v=8}", "DROPPED t []");
    }

    @Test
    void namesColumnsRightForAWriterWhoseSnapshotIsOlderThanTheDdl() throws SQLException {
        TestApp app = startWithTable(NO_CHECKS);
        try (Connection writer = database.connect()) {
            Sql.run(writer, "INSERT INTO t VALUES (1, 'a')", "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1");
            database.execute("ALTER TABLE t DROP COLUMN v", "ALTER TABLE t ADD COLUMN n INTEGER");
            Sql.run(writer, "INSERT INTO t VALUES (2, 7)", "COMMIT");
        }

        assertThat(app.events(RowChange.class).get(1).after().asMap()).containsExactly(entry("id", 2), entry("n", 7));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE t; CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
                "ALTER TABLE t DISABLE TRIGGER USER",
                "ALTER TABLE t DISABLE TRIGGER USER; DELETE FROM t; ALTER TABLE t ENABLE TRIGGER USER"
            })
    void mendsWhatAnotherClientBrokeAndSaysSo(String ddl) {
        TestApp app = startWithTable(NO_CHECKS);
        database.execute(ddl);
        assertThat(heardAfterCheck(app)).containsOnlyOnce("MISSED t");

        database.execute("INSERT INTO t VALUES (1, 'a')", "VACUUM FULL t");
        assertThat(heardAfterCheck(app)).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    void saysSoWhenAPartitionLeavesOrComesWithRows() {
        database.execute(
                "CREATE TABLE sale (id INTEGER) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF sale FOR VALUES FROM (0) TO (9)",
                "INSERT INTO sale VALUES (1)");
        TestApp app = start("observer.tables=sale", NO_CHECKS);
        database.execute("ALTER TABLE sale DETACH PARTITION low");
        assertThat(heardAfterCheck(app)).containsExactly("MISSED sale");

        app.execute(
                "TRUNCATE low",
                "INSERT INTO low VALUES (2)",
                "ALTER TABLE sale ATTACH PARTITION low DEFAULT",
                "DELETE FROM low");
        assertThat(app.heard()).containsExactly("MISSED sale", "DELETE sale {id=2}");
    }

    @Test
    void staysInPlaceWhenTheApplicationDisablesTriggers() {
        TestApp app = startWithTable();
        app.execute(
                "ALTER TABLE t DISABLE TRIGGER USER",
                "INSERT INTO t VALUES (1, 'a')",
                "DO $$ BEGIN CREATE TABLE u (id INTEGER); INSERT INTO u VALUES (1); END $$");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "CREATED u [id]", "MISSED u");
    }

    @Test
    void keepsExcludedValuesOutOfTheLogAndOwnsUpToAColumnThatItLeftOut() {
        TestApp app = startWithTable("observer.exclude-columns=t.v", NO_CHECKS);
        database.execute(
                "INSERT INTO t VALUES (1, 'hush')",
                "ALTER TABLE t RENAME COLUMN v TO w",
                "ALTER TABLE t RENAME COLUMN id TO n",
                "ALTER TABLE t ADD COLUMN v TEXT",
                "ALTER TABLE t ADD COLUMN city TEXT",
                "INSERT INTO t VALUES (2, 'hush', 'hush', 'x')");
        assertThat(heardAfterCheck(app))
                .containsExactly("INSERT t {id=1}", "INSERT t {n=2}", "ALTERED t [n, city]", "MISSED t");
        app.close();

        TestApp restarted = start("observer.exclude-columns=t.v");
        database.execute("DELETE FROM t WHERE n = 2");
        assertThat(restarted.heard()).containsExactly("DELETE t {n=2, city=x}");
        restarted.execute("DROP TABLE t", "CREATE TABLE t (w TEXT)", "INSERT INTO t VALUES ('hush')");
        assertThat(count("observer.log l WHERE l::text LIKE '%hush%'")).isZero();
    }

    @Test
    void showsTheApplicationOnlyItsOwnResults() throws SQLException {
        TestApp app = start();
        try (Connection connection = app.connect();
                Statement statement = connection.createStatement()) {
            List<String> results = new ArrayList<>();
            boolean rows = statement.execute(
                    "CREATE TABLE u (id serial) -- why\n; INSERT INTO u VALUES (DEFAULT), (DEFAULT); ALTER TABLE u ADD v text; SELECT lastval()");
            for (; rows || statement.getUpdateCount() >= 0; rows = statement.getMoreResults()) {
                results.add(rows ? Sql.column(statement.getResultSet()).toString() : "" + statement.getUpdateCount());
            }
            assertThat(results).containsExactly("0", "2", "0", "[2]");
            assertThat((Object) statement.getWarnings()).isNull();

            assertThatThrownBy(() -> statement.execute("DROP TABLE u; SELECT 1 / 0"))
                    .hasMessageContaining("division by zero");
            statement.addBatch("CREATE TABLE w (id integer)");
            statement.addBatch("INSERT INTO w VALUES (1 / 0)");
            assertThatThrownBy(statement::executeBatch).hasMessageStartingWith("Batch entry 1 ");
            Sql.run(
                    connection,
                    "CREATE INDEX CONCURRENTLY ON u (id)",
                    "DO $$ BEGIN DELETE FROM u WHERE id = 1; COMMIT; END $$");
        }

        assertThat(app.heard())
                .containsExactly(
                        "CREATED u [id]",
                        "INSERT u {id=1}",
                        "INSERT u {id=2}",
                        "ALTERED u [id, v]",
                        "DELETE u {id=1, v=null}");
    }

    @Test
    void aWriteUnderAnotherNameIsAGapEvenIfTheNameComesBack() {
        TestApp app = startWithTable("observer.tables=t", NO_CHECKS);

        database.execute(
                "ALTER TABLE t RENAME TO away",
                "INSERT INTO away VALUES (1, 'a'), (2, 'b')",
                "ALTER TABLE away RENAME TO t");

        assertThat(heardAfterCheck(app)).containsExactly("MISSED t");
    }
}
