package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.observer.Row;
import dev.observer.repository.StampingRepository;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.RecordingDataSource;
import dev.observer.support.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.OptimisticLockingFailureException;

/** The repository helper, on every database. The build gives the JVM another time zone than the servers have. */
@OnDatabases
public class RepositoryContract extends RepositoryFixture {

    private static final Instant FIXED = Instant.parse("2024-07-01T12:34:56.789Z");

    public record Item(Long id, String name, Instant createdAt, Instant updatedAt) {

        Item named(String other) {
            return new Item(id, other, createdAt, updatedAt);
        }
    }

    private Item item(long id) {
        return items.findById(id).orElseThrow().as(Item.class);
    }

    private static void assertBackdated(Instant time) {
        assertThat(time.atZone(ZoneOffset.UTC).getYear()).isEqualTo(2020);
    }

    static class Recording {
        @Bean
        RecordingDataSource dataSource(Environment environment) {
            return new RecordingDataSource(environment.getProperty("spring.datasource.url"));
        }
    }

    private List<String> calls() {
        return app.bean(RecordingDataSource.class).takeCalls();
    }

    @Test
    void everyUpdateStampsItsRowAndLeavesCreatedAtAlone() {
        startWithItems();
        List<Consumer<Item>> updates = List.of(
                old -> items.update(1, old.named("c")),
                old -> items.updateWhere(Map.of("name", "d"), "id = ? -- ?", 1),
                old -> items.updateAll(List.of(old.named("e"))),
                old -> items.touch(1),
                old -> items.upsert(old.named("f")),
                old -> items.updateIfUnchanged(1, old.named("g")),
                old -> items.update(Map.of("id", 1), Map.of("NAME", "h", "created_at", FIXED)));

        for (Consumer<Item> update : updates) {
            backdate();
            update.accept(item(1));
            assertRecent(item(1).updatedAt());
            assertBackdated(item(1).createdAt());
            assertBackdated(item(2).updatedAt());
        }
        assertThat(item(1).name()).isEqualTo("h");
    }

    @Test
    void anInsertStampsBothColumnsAndLeavesANullKeyToTheDatabase() {
        startWithItems();
        Item inserted = items.insert(new Item(null, "c", FIXED, FIXED)).as(Item.class);
        items.upsert(Map.of("id", 9, "name", "d"));

        assertThat(inserted).isEqualTo(item(3));
        for (Item item : List.of(inserted, item(9))) {
            assertRecent(item.createdAt());
            assertThat(item.updatedAt()).isEqualTo(item.createdAt());
        }
    }

    @Test
    void countsRowsAndJoinsTheCallersTransaction() {
        startWithItems();
        app.transaction().executeWithoutResult(status -> {
            assertThat(items.updateAll(List.of(Map.of("id", 1, "name", "x"), Map.of("id", 2), Map.of("id", 7))))
                    .isEqualTo(2);
            assertThat(List.of(items.delete(1), items.delete(1), items.touch(1)))
                    .containsExactly(1, 0, 0);
            status.setRollbackOnly();
        });

        assertThat(item(1).name()).isEqualTo("a");
        assertThat(items.findById(7)).isEmpty();
    }

    @Test
    void updateAllWritesWhatSingleUpdatesWouldWhateverEachRowNames() {
        database.execute("CREATE TABLE mixed (id INTEGER PRIMARY KEY, a VARCHAR(40), b VARCHAR(40), n INTEGER)");
        startAlone();
        StampingRepository mixed = table("mixed");
        Random random = new Random(26);
        List<Map<String, Object>> batch = new ArrayList<>();
        for (int id = 1; id <= 30; id++) {
            Map<String, Object> row = new HashMap<>();
            while (row.isEmpty() || random.nextBoolean()) {
                String column = List.of("a", "B", "n").get(random.nextInt(3));
                row.put(column, random.nextInt(4) == 0 ? null : column.equals("n") ? (Object) id : column + id);
            }
            for (int twin : List.of(id, -id)) {
                mixed.insert(Map.of("id", twin, "a", "old", "b", "old", "n", 0));
            }
            mixed.update(-id, row);
            row.put("id", id);
            batch.add(row);
        }

        assertThat(mixed.updateAll(batch)).isEqualTo(30);
        assertThat(app.jdbc().queryForList("SELECT a, b, n FROM mixed WHERE id > 0 ORDER BY id"))
                .isEqualTo(app.jdbc().queryForList("SELECT a, b, n FROM mixed WHERE id < 0 ORDER BY -id"));
    }

    @Test
    void anUpsertNeverOverwritesARowThatHasAnotherKey() {
        startWithItems();

        assertThatThrownBy(() -> items.upsert(Map.of("id", 9, "name", "a"))).isInstanceOf(DataAccessException.class);
        assertBackdated(item(1).updatedAt());
    }

    @Test
    void stampsEveryTypeAsItsDefaultWouldAndReadsItBack() {
        startAlone();
        for (String type : database.timeTypes()) {
            String precise = type.matches(".*\\(\\d\\)") ? type.substring(type.length() - 3) : "";
            app.execute(
                    "DROP TABLE IF EXISTS s",
                    "CREATE TABLE s (id INTEGER PRIMARY KEY, updated_at " + type + " NULL, ms BIGINT, usual " + type
                            + " NULL DEFAULT CURRENT_TIMESTAMP" + precise + ")");
            Row row = table("s").insert(Map.of("id", 1, "ms", FIXED));

            assertRecent(row.get("updated_at", Instant.class));
            assertThat(row.get("updated_at", LocalDateTime.class))
                    .as(type)
                    .isCloseTo(row.get("usual", LocalDateTime.class), within(2, ChronoUnit.SECONDS));
            assertThat(row.get("ms", Long.class)).isEqualTo(FIXED.toEpochMilli());
            assertThat(table("s")
                            .updateWhere(
                                    Map.of(),
                                    "updated_at BETWEEN ? AND ? AND ms = ?",
                                    Instant.now().minusSeconds(60),
                                    OffsetDateTime.now().plusMinutes(1),
                                    FIXED))
                    .as(type)
                    .isOne();
        }
    }

    @Test
    void givesAnIntegerColumnEpochMillisecondsUnderAConfiguredName() {
        database.execute("CREATE TABLE order_line (id INTEGER PRIMARY KEY, changed BIGINT, updated_at BIGINT)");
        startAlone("observer.timestamps.tables.order_line.updated-column=changed");
        Row row = table("order_line").insert(Map.of("id", 1));

        assertRecent(Instant.ofEpochMilli(row.get("changed", Long.class)));
        assertThat(row.get("updated_at")).isNull();
    }

    @Test
    void aClockBeanOverridesTheTimeAndAnOptimisticUpdateMovesItAllTheSame() {
        startAlone(Clock.fixed(FIXED, ZoneId.of("America/Lima")));
        for (String type : Stream.concat(database.timeTypes().stream(), Stream.of("BIGINT"))
                .toList()) {
            app.execute(
                    "DROP TABLE IF EXISTS item",
                    "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, created_at BIGINT, updated_at " + type
                            + " NULL)");
            items = table("item");
            Item first = items.insert(Map.of("id", 1)).as(Item.class);
            assertThat(first.updatedAt()).as(type).isIn(FIXED, FIXED.truncatedTo(ChronoUnit.SECONDS));

            Row second = items.updateIfUnchanged(1, first.named("b"));
            Item third = items.updateIfUnchanged(1, second).as(Item.class);
            assertThat(second.get("updated_at", Instant.class))
                    .as(type)
                    .isStrictlyBetween(first.updatedAt(), third.updatedAt());
            assertThatThrownBy(() -> items.updateIfUnchanged(1, first))
                    .isInstanceOf(OptimisticLockingFailureException.class);
            assertThatThrownBy(() -> items.updateIfUnchanged(2, Map.of("updated_at", third.updatedAt())))
                    .isInstanceOf(OptimisticLockingFailureException.class);
        }
    }

    @Test
    void optimisticUpdatesLoseNothingUnderARace() throws Exception {
        startWithItems();
        items.update(1, Map.of("name", "0"));
        AtomicInteger won = new AtomicInteger();
        Parallel.run(4, thread -> {
            for (int i = 0; i < 25; i++) {
                Item read = item(1);
                Throwable lost = catchThrowable(() ->
                        items.updateIfUnchanged(1, read.named("" + (Integer.parseInt(read.name()) + 1))));
                assertThat(lost == null || lost instanceof OptimisticLockingFailureException)
                        .as("%s", lost)
                        .isTrue();
                won.addAndGet(lost == null ? 1 : 0);
            }
        });

        assertThat(item(1).name()).isEqualTo("" + won.get());
    }

    @Test
    void makesOneLookUpAndThenOneStatementPerUpdate() {
        startWithItems(Recording.class);
        assertThat(app.bean(RecordingDataSource.class).hasConnected()).isFalse();

        items.touch(1);
        assertThat(calls()).containsExactly("CATALOG", "UPDATE");
        app.transaction().executeWithoutResult(status -> {
            table("item").update(1, Map.of("name", "c"));
            items.updateAll(List.of(Map.of("id", 1), Map.of("id", 2)));
        });
        assertThat(calls()).containsExactly("UPDATE", "UPDATE");
    }

    @Test
    void looksAtATableWithoutTheColumnOnlyOncePerInterval() {
        database.execute("CREATE TABLE plain (id INTEGER PRIMARY KEY, v TEXT)");
        startAlone(Recording.class, "observer.schema-check-interval=1h");
        table("plain").upsert(Map.of("id", 1));
        table("plain").update(1, Map.of("v", "a"));
        assertThatThrownBy(() -> table("plain").touch(1)).hasMessageContaining("touch needs the column \"updated_at\"");
        assertThat(calls()).containsExactly("CATALOG", "INSERT", "UPDATE");

        startAlone("observer.schema-check-interval=50ms");
        table("plain").update(1, Map.of("v", "b"));
        database.execute("ALTER TABLE plain ADD COLUMN updated_at BIGINT");
        await().until(() -> table("plain").update(1, Map.of("v", "c")) == 1
                && table("plain").findById(1).orElseThrow().get("updated_at") != null);
    }

    @Test
    void isRightAtOnceAfterDdlThroughTheWrapperOrFlyway(@TempDir Path scripts) throws IOException {
        startWithItems(
                Recording.class,
                "observer.schema-check-interval=1h",
                "spring.flyway.enabled=true",
                "spring.flyway.url=" + database.url(),
                "spring.flyway.baseline-on-migrate=true",
                "spring.flyway.locations=filesystem:" + scripts);
        items.touch(1);
        app.execute("ALTER TABLE item DROP COLUMN updated_at");
        calls();
        items.update(1, Map.of("name", "c"));
        assertThat(calls()).containsExactly("CATALOG", "UPDATE");

        Files.writeString(scripts.resolve("V2__stamp.sql"), "ALTER TABLE item ADD COLUMN updated_at BIGINT;");
        app.bean(Flyway.class).migrate();
        items.update(1, Map.of("name", "d"));
        assertRecent(item(1).updatedAt());
    }

    @Test
    void aTableThatCannotBeSeenGivesTheDatabasesErrorAndIsNotRemembered() {
        startAlone("observer.schema-check-interval=1h");
        assertThatThrownBy(() -> table("late").touch(1))
                .hasRootCauseInstanceOf(SQLException.class)
                .rootCause()
                .hasMessageContaining("late");

        database.execute("CREATE TABLE late (id INTEGER PRIMARY KEY, updated_at BIGINT)");
        assertRecent(table(database.defaultSchema() + ".late")
                .insert(Map.of("id", 1))
                .get("updated_at", Instant.class));
        assertThat(table("late").touch(1)).isOne();
    }

    @Test
    void writesUnstampedWhenAnotherClientHasDroppedTheColumn() {
        startWithItems();
        items.touch(1);
        Item read = item(1);
        database.execute("ALTER TABLE item DROP COLUMN updated_at");
        assertThat(items.update(1, read.named("c"))).isOne();

        database.execute("ALTER TABLE item DROP COLUMN created_at", "ALTER TABLE item ADD COLUMN note TEXT");
        assertThat(items.insert(Map.of("name", "d")).asMap()).containsOnlyKeys("id", "name", "note");
        database.execute("ALTER TABLE item ADD COLUMN more TEXT");
        assertThat(items.update(1, Map.of("more", "x"))).isOne();
    }

    @Test
    void fencesAPresumedWriteSoThatTheCallersTransactionSurvives() {
        startWithItems(Recording.class);
        item(1);
        database.execute("ALTER TABLE item DROP COLUMN updated_at");
        calls();
        app.transaction().executeWithoutResult(status -> {
            items.update(1, Map.of("name", "c"));
            items.update(2, Map.of("name", "d"));
        });

        assertThat(database.jdbc().queryForList("SELECT name FROM item ORDER BY id", String.class))
                .containsExactly("c", "d");
        assertThat(calls())
                .containsSubsequence("setSavepoint", "UPDATE", "CATALOG", "UPDATE", "UPDATE")
                .containsOnlyOnce("setSavepoint", "CATALOG");
    }

    @Test
    void healsAfterAColumnThatWasConfirmedIsDropped() {
        startWithItems();
        items.touch(1);
        database.execute("ALTER TABLE item DROP COLUMN updated_at");
        Runnable write = () -> app.transaction().executeWithoutResult(status -> items.update(1, Map.of("name", "c")));

        assertThat(catchThrowable(write::run) != null).isEqualTo(database.failureEndsTransaction());
        write.run();
        assertThat(items.findById(1).orElseThrow().get("name")).isEqualTo("c");
    }

    @Test
    void throwsTheOriginalErrorWhileTheColumnIsThereEvenIfItsTextNamesIt() {
        database.execute(
                "CREATE TABLE s (id INTEGER PRIMARY KEY, v TEXT, updated_at BIGINT, CONSTRAINT no_such_column_updated_at CHECK (updated_at IS NULL))",
                "INSERT INTO s (id) VALUES (1)");
        startAlone();

        assertThatThrownBy(() -> table("s").update(1, Map.of("v", "a")))
                .rootCause()
                .hasMessageContaining("no_such_column_updated_at");
        assertThat(table("s").findById(1).orElseThrow().get("v")).isNull();
    }

    @Test
    void refusesMistakesBeforeAnythingIsWritten() {
        database.execute(
                "CREATE TABLE pair (a INTEGER, b INTEGER, v TEXT, PRIMARY KEY (a, b))",
                "CREATE TABLE keyless (v TEXT)");
        startWithItems(Recording.class);
        Map<String, Runnable> mistakes = Map.of(
                "Did you mean \"name\"?", () -> items.updateAll(List.of(Map.of("id", 1), Map.of("id", 2, "nmae", "x"))),
                "has no column \"name = 'x' --\"", () -> items.update(1, Map.of("name = 'x' --", "y")),
                "no value for \"b\"", () -> table("pair").delete(Map.of("a", 1)),
                "no value for \"a\"", () -> table("pair").update(1, Map.of("v", "x")),
                "no value for \"id\"", () -> items.upsert(Map.of("name", "x")),
                "has no primary key", () -> table("keyless").update(1, Map.of("v", "x")),
                "condition is blank", () -> items.updateWhere(Map.of("name", "x"), " /* */ "),
                "1 placeholders, but there are 0", () -> items.updateWhere(Map.of("name", "x"), "id = ?"),
                "the values lack it", () -> items.updateIfUnchanged(1, Map.of("name", "x")),
                "must be a Map", () -> items.insert("x"));

        mistakes.forEach((message, mistake) -> assertThatThrownBy(mistake::run)
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining(message));
        assertThat(calls()).containsOnly("CATALOG");
    }

    public static class Line {

        public int getOrder() {
            return 1;
        }

        public String getUnitName() {
            return "'); DROP TABLE x; --";
        }
    }

    @Test
    void quotesNamesBindsValuesAndSkipsGeneratedColumns() throws SQLException {
        try (Connection connection = database.connect()) {
            Sql.run(
                    connection,
                    "CREATE TABLE `group` (`order` INTEGER, unit_name VARCHAR(40), twice INTEGER GENERATED ALWAYS AS (`order` * 2) STORED, updated_at BIGINT, PRIMARY KEY (unit_name, `order`))"
                            .replace("`", connection.getMetaData().getIdentifierQuoteString()));
        }
        startAlone();
        Row row = table("group").insert(new Line());
        Map<String, Object> id = Map.of("order", 1, "unit_name", new Line().getUnitName());

        assertThat(table("group").update(id, row)).isOne();
        assertThat(table("group").findById(id).orElseThrow().get("twice", Integer.class))
                .isEqualTo(2);
    }
}
