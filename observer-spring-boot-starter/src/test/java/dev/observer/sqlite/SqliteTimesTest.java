package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.repository.StampingRepositories;
import dev.observer.repository.StampingRepository;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.SerializationUtils;

/** Times are read as the driver wrote them, under each of its settings. */
class SqliteTimesTest extends DatabaseTest {

    private static final Instant JULIAN_NOON = Instant.parse("2024-02-29T12:00:00Z");

    record Person(LocalDate born) {}

    static class Failing {
        final List<RowChange> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "person", durable = "failing", snapshot = true)
        void on(RowChange change) {
            heard.add(change);
            if (change.key().get("id", Long.class) == 3) {
                throw new IllegalStateException("refused");
            }
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    private TestApp startWith(String options, Object... settings) {
        database = closing(new SqliteDatabase("journal_mode=WAL&" + options));
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, d DATE, s TEXT, n INTEGER, r REAL, updated_at DATETIME)");
        return start(settings);
    }

    private static List<Object> times() {
        List<Object> times = new ArrayList<>();
        Stream.of(
                        "1500-03-04",
                        "1850-01-01",
                        "1968-05-17",
                        "1969-12-31",
                        "1970-01-01",
                        "1970-01-20",
                        "1971-06-15",
                        "2024-02-29",
                        "9999-12-31")
                .forEach(date -> times.add(Date.valueOf(date)));
        Stream.of("00:00:00", "00:41:00", "10:20:30", "21:30:00", "23:59:59")
                .forEach(time -> times.add(Time.valueOf(time)));
        Stream.of("1969-07-20 20:17:40", "1972-12-24 18:00:00", "2024-07-01 12:34:56")
                .forEach(time -> times.add(Timestamp.valueOf(time)));
        times.addAll(List.of(
                Timestamp.from(JULIAN_NOON),
                Instant.parse("1971-06-15T01:02:03.456789Z"),
                LocalDate.of(1971, 6, 15),
                LocalTime.of(10, 20),
                LocalDateTime.of(2024, 3, 10, 2, 30),
                OffsetTime.parse("10:20+02:00"),
                ZonedDateTime.parse("2024-07-01T12:00+02:00[Europe/Paris]")));
        return times;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "date_class=integer",
                "date_precision=seconds",
                "date_class=real",
                "date_class=text",
                "date_class=text&date_string_format=dd.MM.yyyy HH:mm:ss",
                "date_class=text&date_string_format=yyyyMMddHHmmss"
            })
    void eventsAndTheHelperGiveWhatWasWritten(String options) {
        TestApp app = startWith(options);
        List<Object> times = times();
        times.forEach(time -> app.jdbc().update("INSERT INTO t (d, s) VALUES (?, ?)", time, time));

        List<RowChange> changes = app.events(RowChange.class);

        assertThat(changes).hasSameSizeAs(times);
        for (int i = 0; i < times.size(); i++) {
            RowChange change = changes.get(i);
            for (Row row : List.of(
                    change.after(),
                    SerializationUtils.clone(change).after(),
                    table(app).findById(i + 1).orElseThrow())) {
                assertHolds(row, "d", times.get(i));
                assertHolds(row, "s", times.get(i));
            }
        }
    }

    private static void assertHolds(Row row, String column, Object time) {
        assertThat((Object) row.get(column, time.getClass()))
                .as("%s in %s", column, row)
                .isEqualTo(time)
                .hasToString(time.toString());
        if (time instanceof Date date) {
            assertThat(row.get(column, LocalDate.class)).isEqualTo(date.toLocalDate());
        } else if (time instanceof Time clock) {
            assertThat(row.get(column, LocalTime.class)).isEqualTo(clock.toLocalTime());
        } else if (time instanceof Timestamp moment) {
            assertThat(row.get(column, Instant.class)).isEqualTo(moment.toInstant());
            assertThat(row.get(column, LocalDateTime.class)).isEqualTo(moment.toLocalDateTime());
        }
    }

    @Test
    void tellsSqlitesOwnTimesFromTheDrivers() {
        TestApp app = startWith("date_class=text");
        Timestamp time = Timestamp.from(JULIAN_NOON);
        app.jdbc()
                .update(
                        "INSERT INTO t (d, s, r) VALUES (datetime(?), ?, julianday(?))",
                        JULIAN_NOON,
                        time.toLocalDateTime(),
                        JULIAN_NOON);

        Row row = app.events(RowChange.class).get(0).after();

        assertThat(Stream.of("d", "s", "r").map(column -> row.get(column, Instant.class)))
                .containsOnly(JULIAN_NOON);
    }

    @ParameterizedTest
    @CsvSource({
        "date_class=integer, text",
        "date_class=integer, epoch-seconds",
        "date_precision=seconds, text",
        "date_class=real, epoch-millis",
        "date_class=text, text",
        "date_class=text&date_string_format=yyyy-MM-dd HH:mm:ss, text",
        "date_class=text&date_string_format=yyyy-MM-dd'T'HH:mm:ss.SSS'Z', iso-8601"
    })
    void theHelperReadsItsOwnTimesAndMatchesTheDrivers(String options, String format) {
        TestApp app = startWith(options, "observer.timestamps.sqlite-format=" + format);
        for (String text : List.of("1970-01-01T01:00:00Z", "1971-06-15T10:00:00Z", "2024-07-01T12:34:56.789Z")) {
            Instant time = Instant.parse(text);
            Instant kept = format.equals("epoch-seconds") ? Instant.ofEpochSecond(time.getEpochSecond()) : time;

            Row row = table(app).insert(Map.of("d", time, "n", time));

            assertThat(List.of(row.get("d", Instant.class), row.get("n", Instant.class)))
                    .containsOnly(kept);
            Instant stamp = row.get("updated_at", Instant.class);
            assertThat(Duration.between(stamp, Instant.now()).abs()).isLessThan(Duration.ofMinutes(1));
            assertThat(table(app)
                            .updateIfUnchanged(row.get("id"), Map.of("updated_at", stamp))
                            .get("updated_at", Instant.class))
                    .isAfter(stamp);
        }

        Timestamp drivers = Timestamp.valueOf("1971-06-15 10:00:00");
        app.jdbc().update("UPDATE t SET updated_at = ?, r = ?", drivers, drivers);
        Row row = table(app).findById(1).orElseThrow();
        assertThat(List.of(row.get("updated_at", Timestamp.class), row.get("r", Timestamp.class)))
                .containsOnly(drivers);
        assertThat(table(app)
                        .updateIfUnchanged(1, Map.of("n", 7, "updated_at", drivers))
                        .get("n"))
                .isEqualTo(7L);
    }

    @Test
    void holdsForSnapshotsDurableListenersDeadLettersAndCatchUp() {
        LocalDate born = LocalDate.of(1971, 6, 15);
        database.execute("CREATE TABLE person (id INTEGER PRIMARY KEY, born DATE)");
        database.jdbc().update("INSERT INTO person VALUES (1, ?)", Date.valueOf(born));
        Failing listener = new Failing();
        TestApp app = start(listener, "observer.retry.max-attempts=1");
        TestApp.eventually(() -> assertThat(listener.heard).isNotEmpty());
        app.jdbc().update("INSERT INTO person VALUES (2, ?)", Date.valueOf(born));
        app.jdbc().update("INSERT INTO person VALUES (3, ?)", Date.valueOf(born));
        TestApp.eventually(
                () -> assertThat(app.consumers().deadLetters("failing")).hasSize(1));

        DurableConsumers.DeadLetter parked =
                app.consumers().deadLetters("failing").get(0);
        List<RowChange> caughtUp =
                app.observer().changesSince(app.events(RowChange.class).get(0).position(), 10).events().stream()
                        .filter(RowChange.class::isInstance)
                        .map(RowChange.class::cast)
                        .toList();

        assertThat(List.of(
                        listener.heard.get(0),
                        listener.heard.get(1),
                        (RowChange) parked.events().get(0),
                        caughtUp.get(0)))
                .map(change -> change.after().as(Person.class))
                .containsOnly(new Person(born));
    }

    private static StampingRepository table(TestApp app) {
        return app.bean(StampingRepositories.class).table("t");
    }
}
