package dev.observer.postgres;

import static dev.observer.support.ConnectionTimes.TYPES;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.support.ConnectionTimes;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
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

class PostgresTimesTest extends DatabaseTest {

    private static final long SEED = 20270102;

    private static final Map<String, List<Class<?>>> COLUMNS = Map.of(
            "ts", TYPES,
            "tz", TYPES,
            "d", List.of(LocalDate.class, java.sql.Date.class, LocalDateTime.class, Timestamp.class, Instant.class),
            "tm", List.of(LocalTime.class, Time.class),
            "txt", List.of(Timestamp.class, Instant.class));

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Test
    void aRowGivesTheTimesThatAConnectionReads() throws Exception {
        database.execute(
                "CREATE TABLE t (id int PRIMARY KEY, ts timestamp, tz timestamptz, d date, tm time(3), txt text)");
        TestApp app = start();
        List<LocalDateTime> times = ConnectionTimes.random(SEED, 120);
        database.execute(
                "SET TIME ZONE 'UTC'",
                IntStream.range(0, times.size())
                        .mapToObj(id -> "(%d, '%2$s', '%2$s', '%2$s', '%3$s', '%2$tF %2$tT')"
                                .formatted(id, times.get(id), times.get(id).toLocalTime()))
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        List<Row> rows =
                app.events(RowChange.class).stream().map(RowChange::after).toList();

        for (String zone : ConnectionTimes.ZONES) {
            closing(ConnectionTimes.jvmIn(zone));
            try (Connection connection = database.connect()) {
                for (String session : ConnectionTimes.ZONES) {
                    Sql.run(connection, "SET TIME ZONE '" + session + "'");
                    ConnectionTimes.assertReadAlike(connection, rows, COLUMNS);
                }
            }
        }
    }
}
