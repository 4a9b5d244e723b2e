package dev.observer.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Row;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.function.Function;

/** Compares the times of rows with what a connection reads from table {@code t}, whose ids count from 0. */
public final class ConnectionTimes {

    public static final List<String> ZONES =
            List.of("UTC", "Europe/Berlin", "Asia/Shanghai", "America/St_Johns", "Australia/Lord_Howe");

    public static final List<Class<?>> TYPES = List.of(
            Instant.class,
            Timestamp.class,
            Date.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            LocalDateTime.class,
            LocalDate.class,
            LocalTime.class,
            java.sql.Date.class,
            java.sql.Time.class);

    /** What applications make of a Timestamp where the driver does not know the type. */
    private static final Map<Class<?>, Function<Timestamp, Object>> FROM_TIMESTAMP = Map.of(
            Instant.class,
            Timestamp::toInstant,
            Date.class,
            time -> new Date(time.getTime()),
            LocalDateTime.class,
            Timestamp::toLocalDateTime,
            LocalDate.class,
            time -> time.toLocalDateTime().toLocalDate());

    private ConnectionTimes() {}

    /** Half of them are near a change of clocks, read as a local time or as UTC. */
    public static List<LocalDateTime> random(long seed, int count) {
        Random random = new Random(seed);
        List<LocalDateTime> times = new ArrayList<>();
        while (times.size() < count) {
            Instant time =
                    Instant.ofEpochSecond(random.nextLong(200_000, 2_100_000_000L), random.nextInt(1000) * 1_001_000L);
            ZoneOffsetTransition change = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())))
                    .getRules()
                    .nextTransition(time);
            times.add((change == null || times.size() % 2 == 0
                            ? LocalDateTime.ofInstant(time, ZoneOffset.UTC)
                            : LocalDateTime.ofInstant(
                                            change.getInstant(),
                                            random.nextBoolean() ? change.getOffsetBefore() : ZoneOffset.UTC)
                                    .plusMinutes(random.nextInt(-60, 60)))
                    .truncatedTo(ChronoUnit.MICROS));
        }
        return times;
    }

    /** Closing it gives the JVM its zone back. */
    public static AutoCloseable jvmIn(String zone) {
        TimeZone before = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        return () -> TimeZone.setDefault(before);
    }

    public static void assertReadAlike(Connection connection, List<Row> rows, Map<String, List<Class<?>>> columns)
            throws SQLException {
        Map<String, String> differences = new TreeMap<>();
        int compared = 0;
        try (Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery("SELECT * FROM t")) {
            while (results.next()) {
                Row row = rows.get(results.getInt("id"));
                for (Map.Entry<String, List<Class<?>>> column : columns.entrySet()) {
                    for (Class<?> type : column.getValue()) {
                        Object read = read(results, column.getKey(), type);
                        Object heard = row.get(column.getKey(), type);
                        compared += read == null ? 0 : 1;
                        if (read != null && !Objects.equals(comparable(read, type), comparable(heard, type))) {
                            differences.put(
                                    column.getKey() + " as " + type.getName(),
                                    row.get(column.getKey()) + " is read as " + comparable(read, type)
                                            + " but heard as " + comparable(heard, type));
                        }
                    }
                }
            }
        }
        assertThat(differences).as("with the JVM in %s", ZoneId.systemDefault()).isEmpty();
        assertThat(compared).isGreaterThan(rows.size() * columns.size());
    }

    /** Null where the driver cannot, as with a time that clocks skip. */
    private static Object read(ResultSet results, String column, Class<?> type) {
        try {
            return results.getObject(column, type);
        } catch (SQLException unsupported) {
            try {
                return FROM_TIMESTAMP.containsKey(type)
                        ? FROM_TIMESTAMP.get(type).apply(results.getTimestamp(column))
                        : null;
            } catch (SQLException unreadable) {
                return null;
            }
        }
    }

    /** One driver leaves the time of day in a java.sql.Date, and a subclass in a java.util.Date. */
    private static Object comparable(Object time, Class<?> type) {
        if (type == java.sql.Date.class && time instanceof java.sql.Date date) {
            return date.toLocalDate();
        }
        if (type == Timestamp.class && time instanceof Timestamp timestamp) {
            return timestamp.toInstant();
        }
        if (time instanceof Date date) {
            return Instant.ofEpochMilli(date.getTime());
        }
        return time instanceof ZonedDateTime zoned ? zoned.toOffsetDateTime() : time;
    }
}
