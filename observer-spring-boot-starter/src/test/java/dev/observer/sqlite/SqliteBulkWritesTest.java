package dev.observer.sqlite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangesMissed;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.sqlite.driver.PageCursor;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.SQLiteConnection;

/** The short cuts for many rows and for large values must give exactly what a query gives. */
class SqliteBulkWritesTest extends DatabaseTest {

    private static final List<String> AWKWARD = List.of(
            "NULL",
            "0",
            "1",
            "1.0",
            "-0.0",
            "9e999",
            "-9223372036854775808",
            "9223372036854775807",
            "''",
            "x''",
            "'1'",
            "'01'",
            "'a'",
            "'A'",
            "'a '",
            "x'61'",
            "char(0)",
            "char(97, 0, 98)",
            "char(97, 0, 99)",
            "char(65279, 233, 128512)");

    private static final String THOUSAND =
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) ";

    private final Random random = new Random(26);

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    /** As SQL. Random bytes make malformed text in any encoding. */
    private String value(int longest, boolean malformed) {
        byte[] bytes = new byte[random.nextInt(random.nextInt(8) == 0 ? longest : 20)];
        random.nextBytes(bytes);
        String hex = HexFormat.of().formatHex(bytes);
        return switch (random.nextInt(7)) {
            case 0 -> String.valueOf(random.nextLong() >> random.nextInt(64));
            case 1 -> String.valueOf(random.nextGaussian() * Math.pow(10, random.nextInt(-200, 200)));
            case 2 -> "x'" + hex + "'";
            case 3 -> malformed ? "CAST(x'" + hex + "' AS TEXT)" : "'é" + hex + "'";
            default -> AWKWARD.get(random.nextInt(AWKWARD.size()));
        };
    }

    private String values(int count, int longest, boolean malformed) {
        return Stream.generate(() -> value(longest, malformed)).limit(count).collect(joining(", "));
    }

    private static String describe(Iterable<?> values) {
        List<String> texts = new ArrayList<>();
        values.forEach(value -> texts.add(
                value instanceof byte[] bytes
                        ? "x" + HexFormat.of().formatHex(bytes)
                        : value == null ? "null" : value.getClass().getSimpleName() + " " + value));
        return texts.toString();
    }

    private static String describe(Row row) {
        return describe(row.asMap().values());
    }

    private static List<String> select(RawConnection sql, String query) throws SQLException {
        return sql.query(query).stream().map(row -> describe(row.all())).toList();
    }

    private static List<String> walk(PageCursor cursor) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (cursor.next()) {
            rows.add(describe(Arrays.asList(cursor.value(0), cursor.value(1), cursor.value(2), cursor.size())));
        }
        return rows;
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, 512", "UTF-8, 4096", "UTF-8, 65536", "UTF-16le, 1024", "UTF-16be, 8192"})
    void readsFromPagesWhatAQueryReads(String encoding, int pageSize) throws SQLException {
        try (Connection connection = closing(new SqliteDatabase("")).connect()) {
            RawConnection sql = new RawConnection(connection.unwrap(SQLiteConnection.class));
            Sql.run(
                    connection,
                    "PRAGMA encoding = '" + encoding + "'",
                    "PRAGMA temp.page_size = " + pageSize,
                    "CREATE TEMP TABLE v (a, b, c)");
            for (int i = 0; i < 400; i++) {
                sql.run("INSERT INTO v VALUES (" + values(3, 3 * pageSize, encoding.equals("UTF-8")) + ")");
            }
            // Every length around those at which a row begins to overflow, and takes a second page more.
            for (int length : List.of(pageSize, 2 * pageSize)) {
                sql.run(THOUSAND + "INSERT INTO v SELECT unhex(printf('%.*c', 2 * (" + length
                        + " - i), '7')), i, 1 FROM n WHERE i < 70");
            }
            sql.run("INSERT INTO v (rowid, a) VALUES (9223372036854775807, 1)");
            sql.run("DELETE FROM v WHERE rowid % 7 = 1");
            String size = Stream.of("a", "b", "c")
                    .map("iif(typeof(%1$s) IN ('text', 'blob'), octet_length(%1$s), 0)"::formatted)
                    .collect(joining(" + "));

            assertThat(sql.number("PRAGMA temp.page_size")).isEqualTo(pageSize);
            assertThat(walk(new PageCursor(sql.db().serialize("temp"), 2, 3, 30)))
                    .hasSizeGreaterThan(400)
                    .isEqualTo(select(sql, "SELECT *, " + size + " FROM v WHERE rowid > 30"));
        }
    }

    @Test
    void doesNotTrustAPageThatSqliteCouldNotCopy() throws SQLException {
        try (Connection connection = database.connect()) {
            Sql.run(connection, "CREATE TEMP TABLE v AS SELECT randomblob(20000) a, 1 b, 1 c");
            byte[] pages = connection.unwrap(SQLiteConnection.class).serialize("temp");
            Arrays.fill(pages, pages.length - 4096, pages.length, (byte) 0);

            assertThatThrownBy(() -> walk(new PageCursor(pages, 2, 3, 0)))
                    .isInstanceOf(PageCursor.UnsureException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8, true, auto, 6",
        "UTF-8, true, always, 24",
        "UTF-16le, false, auto, 24",
        "UTF-16be, true, auto, 24"
    })
    void publishesTheRowsThatTheTableHeld(String encoding, boolean malformed, String durable, int width)
            throws SQLException {
        List<String> types = List.of("", "TEXT COLLATE NOCASE", "BLOB", "JSON COLLATE RTRIM", "REAL", "VARCHAR(9)");
        database = closing(new SqliteDatabase(""));
        database.execute(
                "PRAGMA encoding = '" + encoding + "'",
                IntStream.range(0, width)
                        .mapToObj(i -> ", c" + i + " " + types.get(i % types.size()))
                        .collect(joining("", "CREATE TABLE v (id INTEGER PRIMARY KEY", ")")));
        TestApp app = start("observer.sqlite.durable=" + durable);
        List<String> before = new ArrayList<>();
        List<String> after = new ArrayList<>();
        try (Connection connection = app.connect();
                Connection other = database.connect()) {
            RawConnection sql = new RawConnection(other.unwrap(SQLiteConnection.class));
            assertThat(sql.query("PRAGMA encoding").get(0).text(0)).isEqualTo(encoding);
            connection.setAutoCommit(false);
            for (int round = 0; round < 4; round++) {
                before.addAll(select(sql, "SELECT * FROM v"));
                for (int id = 0; id < 200; id++) {
                    String columns = random.ints(0, width)
                            .distinct()
                            .limit(3)
                            .mapToObj(i -> "c" + i)
                            .collect(joining(", "));
                    Sql.run(
                            connection,
                            round == 0
                                    ? "INSERT INTO v VALUES (" + id + ", " + values(width, 1000, malformed) + ")"
                                    : "UPDATE v SET (" + columns + ") = (" + values(3, 5000, malformed)
                                            + ") WHERE id = " + id);
                }
                connection.commit();
                after.addAll(select(sql, "SELECT * FROM v"));
            }
        }

        List<RowChange> changes = app.events(RowChange.class);
        assertThat(changes).map(change -> describe(change.after())).isEqualTo(after);
        assertThat(changes.subList(200, 800))
                .map(change -> describe(change.before()))
                .isEqualTo(before);
        assertThat(app.events(ChangesMissed.class)).isEmpty();
    }

    @Test
    void tellsApartValuesThatSqliteCallsEqual() throws SQLException {
        database.execute(
                "CREATE TABLE v (a COLLATE NOCASE, b TEXT COLLATE RTRIM, c JSON)", "INSERT INTO v VALUES (0, 0, 0)");
        TestApp app = start();
        List<String> held = new ArrayList<>();
        try (Connection other = database.connect()) {
            RawConnection sql = new RawConnection(other.unwrap(SQLiteConnection.class));
            for (String first : AWKWARD) {
                for (String second : AWKWARD) {
                    for (String value : List.of(first, second)) {
                        app.execute("UPDATE v SET a = %1$s, b = %1$s, c = %1$s".formatted(value));
                        held.addAll(select(sql, "SELECT * FROM v"));
                    }
                }
            }
        }

        assertThat(app.events(RowChange.class))
                .map(change -> describe(change.after()))
                .isEqualTo(held);
    }

    @Test
    void aLiveQueryTellsEachValueFromTheOneBefore() {
        database.execute("CREATE TABLE v (a)", "INSERT INTO v VALUES (7)");
        TestApp app = start();
        AtomicInteger calls = new AtomicInteger();
        app.observer()
                .watch("SELECT a FROM v", List.of(), (row, number) -> new Object(), rows -> calls.incrementAndGet());
        app.awaitDelivery();
        List<String> values = new ArrayList<>(AWKWARD);
        values.addAll(List.of(
                "0.3",
                "0.1 + 0.2",
                "zeroblob(5000)",
                "zeroblob(5001)",
                "printf('%.5000c1', 'a')",
                "printf('%.5000c2', 'a')"));
        for (String value : values) {
            for (int again = 0; again < 2; again++) {
                app.execute("UPDATE v SET a = " + value);
                app.awaitDelivery();
            }
        }

        assertThat(calls).hasValue(1 + values.size());
    }

    @Test
    void emptiesTheLogUnnoticedAndAlsoInATransactionThatRollsBack() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            Sql.run(connection, THOUSAND + "INSERT INTO t SELECT 5000 + i, printf('%.500c', 'v') FROM n");
            Sql.run(connection, "BEGIN", "UPDATE t SET v = 'undone'", "ROLLBACK");
            Sql.run(
                    connection,
                    "BEGIN",
                    "SAVEPOINT s",
                    "DELETE FROM t",
                    "ROLLBACK TO s",
                    "UPDATE t SET v = 'all'",
                    "COMMIT");
            Sql.run(connection, "UPDATE t SET v = last_insert_rowid() WHERE id = 5001");
            Sql.run(connection, "BEGIN", "DELETE FROM t", "ROLLBACK", "DELETE FROM t WHERE id = 5001");

            assertThat(Sql.column(connection, "SELECT count(*) FROM temp.observer_capture_log"))
                    .containsExactly("3");
            assertThat(Sql.column(connection, "PRAGMA temp.journal_mode")).containsExactly("delete");
        }

        assertThat(app.heard()).hasSize(2002).last().isEqualTo("DELETE t {id=5001, v=6000}");
    }

    @Test
    void keepsFewLargeValuesInTheLog() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            Sql.run(connection, "INSERT INTO t VALUES (1, hex(randomblob(100000)))");
            for (int i = 0; i < 40; i++) {
                Sql.run(connection, "UPDATE t SET id = id + 1");
            }

            assertThat(Long.valueOf(
                            Sql.column(connection, "PRAGMA temp.page_count").get(0)))
                    .isLessThan(250);
        }
        assertThat(app.events(RowChange.class))
                .map(change -> change.after().get("v"))
                .hasSize(41)
                .containsOnly(database.jdbc().queryForObject("SELECT v FROM t", String.class));
    }
}
