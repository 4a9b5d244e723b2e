package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import dev.observer.support.TestApp;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the decoder to the server. A snapshot's values come from a query's text, and so share no decoding with the log's. */
class MysqlValuesTest extends MysqlTest {

    private static final long SEED = 20261227;

    static class Copy extends Ear {

        @ChangeListener(tables = "*", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void randomValuesOfEveryTypeEqualAQuerys(String driver) {
        Random random = new Random(SEED + driver.length());
        String url = mysql().url(driver, mysql().name());
        TestApp app = closing(new TestApp(url));
        Map<String, List<RandomColumn>> tables = new HashMap<>();
        for (int table = 0; table < 8; table++) {
            List<RandomColumn> columns =
                    RandomColumn.all(random, mysql().server().isMariadb());
            tables.put("t" + table, columns);
            fill("t" + table, columns, random);
        }

        List<DatabaseEvent> events = app.events();
        assertThat(events).noneMatch(ChangesMissed.class::isInstance);
        Map<String, Row> streamed = rows(events);
        Copy copy = new Copy();
        closing(new TestApp(url, copy));
        Map<String, Row> queried = rows(copy.events());

        assertThat(streamed).hasSize(8 * 25).containsOnlyKeys(queried.keySet());
        Map<String, String> differences = new TreeMap<>();
        queried.forEach((key, row) -> {
            List<RandomColumn> columns = tables.get(key.split(" ")[0]);
            for (int i = 0; i < columns.size(); i++) {
                Object logged = streamed.get(key).get("c" + i);
                if (!Objects.deepEquals(logged, row.get("c" + i))) {
                    differences.put(
                            columns.get(i).type(), shown(logged) + " in the log, and " + shown(row.get("c" + i)));
                }
            }
        });
        assertThat(differences).isEmpty();
    }

    private void fill(String table, List<RandomColumn> columns, Random random) {
        database.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+05:45'",
                IntStream.range(0, columns.size())
                        .mapToObj(i -> ", c" + i + " " + columns.get(i).type() + " NULL")
                        .collect(Collectors.joining("", "CREATE TABLE " + table + " (id INT PRIMARY KEY", ")")),
                IntStream.range(0, 25)
                        .mapToObj(id -> columns.stream()
                                .map(column -> random.nextInt(8) == 0
                                        ? "NULL"
                                        : column.value().get())
                                .collect(Collectors.joining(", ", "(-" + id + " - 1, ", ")")))
                        .collect(Collectors.joining(", ", "INSERT IGNORE INTO " + table + " VALUES ", "")),
                "UPDATE " + table + " SET id = -id WHERE id % 2 = 0");
    }

    private static Map<String, Row> rows(List<DatabaseEvent> events) {
        Map<String, Row> rows = new HashMap<>();
        for (DatabaseEvent event : events) {
            if (event instanceof RowChange change) {
                if (change.before() != null) {
                    assertThat(rows.remove(
                                    change.table() + " " + change.before().get("id")))
                            .isEqualTo(change.before());
                }
                rows.put(change.table() + " " + change.after().get("id"), change.after());
            }
        }
        return rows;
    }

    private static String shown(Object value) {
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }

    @Test
    void eachTypeComesAsTheManualSays() {
        database.execute(
                "CREATE TABLE t (a INT UNSIGNED, b BIGINT UNSIGNED, c TINYINT(1), d YEAR, e BIT(1), f BIT(9), g DECIMAL(5, 2),"
                        + " h FLOAT, i DATETIME(3), j TIMESTAMP NULL, k DATE, l TIME(1), m BINARY(2), n SET('x', 'y'), o TIME)");
        TestApp app = start();

        database.execute(
                "SET sql_mode = '', time_zone = '+02:00'",
                "INSERT INTO t VALUES (4294967295, 18446744073709551615, 1, 2026, 1, 257, -1.5, 1.2345678, '2026-01-02 03:04:05.678',"
                        + " '2026-01-02 03:04:05', 0, '-100:00:00.5', 'a', 'y,x', '09:30')");

        Row row = app.events(RowChange.class).get(0).after();
        assertThat(row.asMap().values().toArray()).isEqualTo(new Object[] {
            4294967295L,
            new BigInteger("18446744073709551615"),
            1,
            2026,
            true,
            new byte[] {1, 1},
            new BigDecimal("-1.50"),
            1.2345678f,
            LocalDateTime.parse("2026-01-02T03:04:05.678"),
            OffsetDateTime.parse("2026-01-02T01:04:05Z"),
            "0000-00-00",
            Duration.ofHours(-100).minusMillis(500),
            new byte[] {'a', 0},
            "x,y",
            Duration.ofMinutes(570)
        });
        assertThat(row.get("o", LocalTime.class)).isEqualTo(LocalTime.of(9, 30));
    }
}
