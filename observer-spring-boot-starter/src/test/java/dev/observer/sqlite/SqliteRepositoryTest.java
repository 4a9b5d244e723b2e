package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.contract.RepositoryFixture;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnDatabases(SQLITE)
class SqliteRepositoryTest extends RepositoryFixture {

    @ParameterizedTest
    @CsvSource({
        "text, TEXT, 2024-07-01 12:34:56",
        "iso-8601, TEXT, 2024-07-01T12:34:56.000Z",
        "epoch-seconds, INTEGER, 1719837296",
        "epoch-millis, DATETIME, 1719837296000",
        "iso-8601, INTEGER, 1719837296000"
    })
    void spellsTimesAsThePropertySays(String format, String type, String expected) {
        database.execute("CREATE TABLE s (id INTEGER PRIMARY KEY, due " + type + ", updated_at " + type + ")");
        startAlone("observer.timestamps.sqlite-format=" + format);
        Instant due = Instant.parse("2024-07-01T12:34:56Z");
        Row row = table("s").insert(Map.of("due", due));

        assertThat(row.get("due")).hasToString(expected);
        assertThat(row.get("due", Instant.class)).isEqualTo(due);
        assertRecent(table("s")
                .updateIfUnchanged(1, Map.of("updated_at", row.get("updated_at", Instant.class)))
                .get("updated_at", Instant.class));
        assertThat(table("s").updateWhere(Map.of(), "due = ? AND updated_at > due", due))
                .isOne();
    }

    @Test
    void sortsBesideCurrentTimestampAndIsHeardAsOneChange() {
        startWithItems("observer.tables=item");
        items.touch(1);

        assertThat(app.events(RowChange.class))
                .singleElement()
                .matches(change -> change.changedColumns().equals(Set.of("updated_at")));
        assertThat(app.jdbc()
                        .queryForList(
                                "SELECT id FROM item WHERE updated_at BETWEEN datetime('now', '-1 minute') AND datetime('now', '+1 minute')",
                                Integer.class))
                .containsExactly(1);
    }

    @Test
    void aLookUpInATransactionDoesNotCostItTheWriteLock() throws Exception {
        startWithItems();
        Parallel.run(4, thread -> {
            for (int i = 0; i < 50; i++) {
                app.observer().refreshSchema();
                app.transaction()
                        .executeWithoutResult(
                                status -> assertThat(items.touch(1)).isOne());
            }
        });
    }
}
