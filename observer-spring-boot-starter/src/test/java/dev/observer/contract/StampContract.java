package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.Row;
import dev.observer.repository.StampingRepository;
import dev.observer.support.OnDatabases;
import dev.observer.support.SqliteDatabase;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.OptimisticLockingFailureException;

/** The repository helper's stamp as the version of a row. */
@OnDatabases
public class StampContract extends RepositoryFixture {

    private static final Instant FIXED = Instant.parse("2024-07-01T12:34:56Z");

    private StampingRepository stampedAs(String type) {
        app.execute(
                "DROP TABLE IF EXISTS s",
                "CREATE TABLE s (id INTEGER PRIMARY KEY, v INTEGER, updated_at " + type + " NULL)");
        return table("s");
    }

    private void assertEveryWriteIsNoticed() {
        for (String type : Stream.concat(database.timeTypes().stream(), Stream.of("BIGINT", "VARCHAR(40)"))
                .toList()) {
            StampingRepository table = stampedAs(type);
            table.insert(Map.of("id", 1));
            List<Runnable> writes = List.of(
                    () -> table.update(1, Map.of("v", 1)),
                    () -> table.touch(1),
                    () -> table.updateWhere(Map.of("v", 2), "id = ?", 1),
                    () -> table.updateAll(List.of(Map.of("id", 1, "v", 3))),
                    () -> table.upsert(Map.of("id", 1, "v", 4)),
                    () -> table.updateIfUnchanged(1, table.findById(1).orElseThrow()));
            for (Runnable write : writes) {
                Row read = table.findById(1).orElseThrow();
                write.run();
                assertThatThrownBy(
                                () -> table.updateIfUnchanged(1, read), "write %d on %s", writes.indexOf(write), type)
                        .isInstanceOf(OptimisticLockingFailureException.class);
            }
        }
    }

    @Test
    void aGuardedUpdateNoticesEveryWriteOfTheHelper() {
        startAlone();
        assertEveryWriteIsNoticed();
    }

    @Test
    void aGuardedUpdateNoticesEveryWriteWhileTheClockStandsStill() {
        startAlone(Clock.fixed(FIXED, ZoneOffset.UTC));
        assertEveryWriteIsNoticed();
    }

    @Test
    void aValueThatIsFarAheadOrNoTimeIsReplaced() {
        startAlone(Clock.fixed(FIXED, ZoneOffset.UTC));
        StampingRepository table = stampedAs(database.timeTypes().get(0));
        app.execute("INSERT INTO s VALUES (1, 0, '2030-01-01 00:00:00')");
        table.touch(1);
        assertThat(table.findById(1).orElseThrow().get("updated_at", Instant.class))
                .isEqualTo(FIXED);

        stampedAs("VARCHAR(40)");
        app.execute("INSERT INTO s VALUES (1, 0, 'never')");
        table.touch(1);
        assertThat(table.findById(1).orElseThrow().get("updated_at", String.class))
                .startsWith("2024-07-01");
    }

    @Test
    void aDateDoesNotRunAheadAndGuardsNothing() {
        startAlone(Clock.fixed(FIXED, ZoneOffset.UTC));
        StampingRepository table = stampedAs("DATE");
        table.insert(Map.of("id", 1));
        table.touch(1);
        Row read = table.findById(1).orElseThrow();

        assertThat(read.get("updated_at", String.class)).startsWith("2024-07-01");
        // SQLite keeps the whole time in a column of any type.
        if (!(database instanceof SqliteDatabase)) {
            assertThatThrownBy(() -> table.updateIfUnchanged(1, read)).hasMessageContaining("Make it a timestamp");
        }
    }

    @Test
    void refusesAWriteUntilTheTableHasTheStampThatIsConfiguredForIt() {
        database.execute(
                "CREATE TABLE s (id INTEGER PRIMARY KEY, modified BIGINT)",
                "CREATE TABLE other (id INTEGER PRIMARY KEY)");
        startAlone(
                "observer.timestamps.tables.s.updated-column=modifed",
                "observer.timestamps.tables.[o*].updated-column=changed");
        table("other").insert(Map.of("id", 1));
        assertThat(table("s").findById(1)).isEmpty();
        assertThatThrownBy(() -> table("s").insert(Map.of("id", 1)))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("Did you mean \"modified\"?");

        database.execute("ALTER TABLE s ADD COLUMN modifed BIGINT");
        assertThat(table("s").insert(Map.of("id", 1)).get("modifed")).isNotNull();
        database.execute("ALTER TABLE s DROP COLUMN modifed");
        assertThat(table("s").update(1, Map.of("modified", 1))).isOne();
    }
}
