package dev.observer.mysql;

import static dev.observer.support.ConnectionTimes.TYPES;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.internal.mysql.value.MysqlTimes;
import dev.observer.internal.schema.RowFactory;
import dev.observer.support.ConnectionTimes;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MysqlTimesTest extends MysqlTest {

    private static final long SEED = 20270102;

    private static final Map<String, List<Class<?>>> COLUMNS = Map.of(
            "dt", TYPES,
            "ts", TYPES,
            "d", List.of(LocalDate.class, java.sql.Date.class, LocalDateTime.class, Timestamp.class, Instant.class),
            "tm", List.of(LocalTime.class, Time.class),
            "y", List.of(LocalDate.class, java.sql.Date.class),
            "txt", List.of(Timestamp.class, Instant.class));

    private static final List<String> OPTIONS = List.of(
            "",
            "&serverTimezone=UTC",
            "&connectionTimeZone=America/New_York",
            "&connectionTimeZone=Europe/Berlin&preserveInstants=true",
            "&connectionTimeZone=Europe/Berlin&preserveInstants=true&pureLocalDateTime=false",
            "&connectionTimeZone=Asia/Tokyo&preserveInstants=false",
            "&connectionTimeZone=SERVER&preserveInstants=true",
            "&connectionTimeZone=-03:00&forceConnectionTimeZoneToSession=true&preserveInstants=true");

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "mysql"})
    void aRowGivesTheTimesThatAConnectionReads(String driver) throws Exception {
        String url = mysql().url(driver, mysql().name());
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, dt DATETIME(6), ts TIMESTAMP(6) NULL, d DATE, tm TIME(3), y YEAR, txt TEXT)");
        TestApp app = closing(new TestApp(
                url + "&serverTimezone=Asia/Tokyo",
                "spring.datasource.hikari.connection-init-sql=SET time_zone = '+05:45'"));
        fill();
        List<Row> rows =
                app.events(RowChange.class).stream().map(RowChange::after).toList();
        try (Connection connection = app.connect()) {
            ConnectionTimes.assertReadAlike(connection, rows, COLUMNS);
        }

        // What is stored is the same under any settings, so these need no application each.
        for (String zone : ConnectionTimes.ZONES) {
            closing(ConnectionTimes.jvmIn(zone));
            for (String options : OPTIONS) {
                try (Connection connection = DriverManager.getConnection(url + options)) {
                    Sql.run(
                            connection,
                            "SET time_zone = '"
                                    + List.of("SYSTEM", "+08:00", "-03:30").get((zone + options).length() % 3) + "'");
                    RowFactory factory = new RowFactory(new MysqlTimes(connection));
                    ConnectionTimes.assertReadAlike(
                            connection,
                            rows.stream().map(row -> factory.of(row.asMap())).toList(),
                            COLUMNS);
                }
            }
        }
    }

    @Test
    void aTimestampFollowsTheSummerTimeOfTheSessionsZone() throws Exception {
        MysqlServer server = closing(MysqlServer.own());
        server.admin("mysql")
                .batchUpdate(
                        "INSERT INTO time_zone VALUES (1, 'N')",
                        "INSERT INTO time_zone_name VALUES ('Local', 1)",
                        "INSERT INTO time_zone_transition_type VALUES (1, 0, -12600, 0, 'W'), (1, 1, -9000, 1, 'S')",
                        "INSERT INTO time_zone_transition VALUES (1, 1000000000, 1), (1, 1020000001, 0), (1, 2147000000, 1)");
        database = closing(new MysqlDatabase(server));
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP NULL)");
        TestApp app = start("spring.datasource.hikari.connection-init-sql=SET time_zone = 'Local'");
        List<Integer> seconds = List.of(1, 999_999_999, 1_000_000_000, 1_020_000_000, 1_020_000_001, Integer.MAX_VALUE);
        database.execute(
                "SET time_zone = '+00:00'",
                seconds.stream()
                        .map(second -> "(" + seconds.indexOf(second) + ", FROM_UNIXTIME(" + second + "))")
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));

        List<Row> rows =
                app.events(RowChange.class).stream().map(RowChange::after).toList();
        try (Connection connection = app.connect()) {
            ConnectionTimes.assertReadAlike(connection, rows, Map.of("ts", TYPES));
        }
    }

    private void fill() {
        List<LocalDateTime> times = ConnectionTimes.random(SEED, 120);
        database.execute(
                "SET time_zone = '+00:00', sql_mode = ''",
                IntStream.range(0, times.size())
                        .mapToObj(id -> "(%d, '%2$s', '%2$s', '%3$s', '%4$s', %5$d, '%3$s %4$tT')"
                                .formatted(
                                        id,
                                        times.get(id),
                                        times.get(id).toLocalDate(),
                                        times.get(id).toLocalTime(),
                                        times.get(id).getYear()))
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
    }
}
