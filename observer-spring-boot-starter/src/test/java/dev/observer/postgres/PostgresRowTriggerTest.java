package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.RowChange;
import dev.observer.support.TestApp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A trigger pins only the settings that its table's types need, and logs each row as it is written. */
class PostgresRowTriggerTest extends PostgresTest {

    private static final String ODD_SESSION = "SET DateStyle = 'German, DMY'; SET TimeZone = 'Asia/Kathmandu'; "
            + "SET IntervalStyle = iso_8601; SET extra_float_digits = -10; SET bytea_output = escape; ";

    private record Column(String type, String literal, Object heard) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("date", "2024-01-02", LocalDate.of(2024, 1, 2)),
            new Column("date[]", "{2024-01-02}", List.of(LocalDate.of(2024, 1, 2))),
            new Column("timestamp", "2024-01-02 03:04", LocalDateTime.of(2024, 1, 2, 3, 4)),
            new Column("timestamptz", "2024-01-02 03:04Z", OffsetDateTime.parse("2024-01-02T03:04Z")),
            new Column("time", "03:04:05", LocalTime.of(3, 4, 5)),
            new Column("interval", "1 day", "1 day"),
            new Column("float8", "0.123456789012", 0.123456789012),
            new Column("bytea", "\\x41", new byte[] {0x41}),
            new Column("point", "(0.123456789012,1)", "(0.123456789012,1)"),
            new Column("daterange", "[2024-01-02,)", "[2024-01-02,)"),
            new Column("birthday", "2024-01-02", LocalDate.of(2024, 1, 2)),
            new Column("stay", "(2024-01-02)", "(2024-01-02)"));

    @Test
    void aValueIsTheSameInEverySessionAlsoInAColumnThatTheTriggerDoesNotKnowYet() {
        database.execute("CREATE DOMAIN birthday AS date", "CREATE TYPE stay AS (since date)");
        for (int i = 0; i < COLUMNS.size(); i++) {
            database.execute("CREATE TABLE known" + i + " (v " + COLUMNS.get(i).type() + ")", "CREATE TABLE later" + i + " ()");
        }
        TestApp app = start(NO_CHECKS);
        for (int i = 0; i < COLUMNS.size(); i++) {
            Column column = COLUMNS.get(i);
            String values = i + " VALUES ('" + column.literal() + "'); ";
            // The driver hangs up on a session that ends a statement with another DateStyle.
            database.execute(
                    "ALTER TABLE later" + i + " ADD v " + column.type(),
                    "DO $$ BEGIN " + ODD_SESSION + "INSERT INTO known" + values + "INSERT INTO later" + values + "RESET ALL; END $$");
            assertThat(app.events(RowChange.class))
                    .as(column.type())
                    .extracting(change -> change.after().get("v"))
                    .containsExactly(column.heard(), column.heard());
        }
    }

    @Test
    void theRowsOfOneStatementKeepTheirOrderWhateverIsDoneToEach() {
        TestApp app = startWithTable();
        app.execute("INSERT INTO t VALUES (2, 'old')");
        app.events();
        app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c') ON CONFLICT (id) DO UPDATE SET v = excluded.v");
        assertThat(app.heard())
                .containsExactly("INSERT t {id=1, v=a}", "UPDATE t {id=2, v=old} {id=2, v=b}", "INSERT t {id=3, v=c}");
    }
}
