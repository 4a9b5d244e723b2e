package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.Row;
import dev.observer.contract.IncludeContract.Keys;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Whatever its type, a key is the same whether its own row names it or an included one does. */
@OnDatabases
class IncludeKeyContract extends ContractTest {
    private static final UUID FIRST = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
    private static final UUID SECOND = UUID.fromString("f23e4567-e89b-42d3-a456-026614174001");

    static class Rows extends Keys<Row> {
        @ChangeListener(tables = "one", include = "child.k = one.k")
        void ones(Set<Row> keys) {
            hear(keys);
        }

        @ChangeListener(
                tables = "two",
                include = {"child.k = two.k AND child.n = two.n", "child.other = two.n"})
        void twos(Set<Row> keys) {
            hear(keys);
        }
    }

    private boolean isMariadb() {
        return database instanceof MysqlDatabase mysql
                && mysql.admin()
                        .queryForObject("SELECT version()", String.class)
                        .contains("MariaDB");
    }

    private Map<String, String> keysByType() {
        Map<String, String> keys = new TreeMap<>(database.sampleKeys());
        keys.put("SMALLINT", "1; 2; 3");
        keys.put("TIMESTAMP", "'2020-01-01 00:00:00'; '2020-07-01 12:00:00'; '2021-01-01 00:00:01'");
        if (backend == Backend.MYSQL) {
            keys.put("INT UNSIGNED", "1; 2; 4294967295");
            keys.put("TINYINT(1)", "1; 0; 2");
            keys.put("YEAR", "2001; 2002; 1999");
        }
        if (isMariadb()) {
            keys.put("UUID", "'" + new UUID(0, 1) + "'; '" + FIRST + "'; '" + SECOND + "'");
            keys.put("INET6", "'::1'; '2001:db8::1'; '::ffff:192.0.2.1'");
        }
        return keys;
    }

    private static String[] tables(String type) {
        return new String[] {
            "CREATE TABLE child (k " + type + ", n INTEGER, other INTEGER, v INTEGER)",
            "CREATE TABLE one (k " + type + " NOT NULL PRIMARY KEY)",
            "CREATE TABLE two (k " + type + " NOT NULL, n INTEGER, PRIMARY KEY (k, n))"
        };
    }

    @Test
    void aLookUpFindsKeysOfEveryTypeAloneAndWithAnother() {
        database.execute(tables("INTEGER"));
        Rows rows = new Rows();
        TestApp app = start(rows);
        SoftAssertions softly = new SoftAssertions();
        keysByType().forEach((type, keys) -> {
            app.execute("DROP TABLE one", "DROP TABLE two", "DROP TABLE child");
            app.execute(tables(type));
            List<String> values = List.of(keys.split("; "));
            // No child refers to the first.
            named(
                    app,
                    rows,
                    "INSERT INTO one VALUES (" + values.get(0) + ")",
                    "INSERT INTO two VALUES (" + values.get(0) + ", 1)");
            List<String> others = values.subList(1, values.size());
            List<Row> own = named(
                    app,
                    rows,
                    "INSERT INTO one VALUES (" + String.join("), (", others) + ")",
                    "INSERT INTO two VALUES (" + String.join(", 1), (", others) + ", 1)");
            softly.assertThat(own).as(type).hasSize(2 * others.size());
            softly.assertThat(named(
                            app, rows, "INSERT INTO child (k, n) VALUES (" + String.join(", 1), (", others) + ", 1)"))
                    .as(type)
                    .containsExactlyInAnyOrderElementsOf(own);
            softly.assertThat(named(app, rows, "UPDATE child SET other = 2"))
                    .as(type + " by two paths")
                    .containsExactlyInAnyOrderElementsOf(own);
        });
        softly.assertAll();
    }

    private static <K> List<K> named(TestApp app, Keys<K> keys, String... statements) {
        app.execute(statements);
        app.awaitDelivery();
        return keys.take();
    }

    @Test
    void looksUpThousandsOfCompositeKeysAtOnce() {
        String type = isMariadb() ? "UUID" : "VARCHAR(36)";
        database.execute(tables(type));
        database.execute("INSERT INTO two SELECT '" + FIRST + "', i FROM " + database.numbers(3000));
        Keys<Row> keys = new Keys<Row>() {
            @ChangeListener(tables = "two", include = "child.k = two.k AND child.n = two.n")
            void on(Set<Row> keys) {
                hear(keys);
            }
        };
        TestApp app = start(keys, "observer.delivery.max-batch-size=10000");
        assertThat(named(app, keys, "INSERT INTO child (k, n) SELECT k, n FROM two"))
                .hasSize(3000);
        assertThat(named(app, keys, "UPDATE child SET n = -n")).hasSize(3000);
    }

    static class Typed extends Keys<Object> {
        @ChangeListener(tables = "by_uuid", include = "child")
        void uuids(Set<UUID> keys) {
            hear(Set.copyOf(keys));
        }

        @ChangeListener(tables = "by_uuid", include = "child")
        void uuidTexts(Set<String> keys) {
            hear(Set.copyOf(keys));
        }

        @ChangeListener(tables = "by_day", include = "child")
        void days(Set<LocalDate> keys) {
            hear(Set.copyOf(keys));
        }

        @ChangeListener(tables = "by_name", include = "child")
        void names(Set<String> keys) {
            hear(Set.copyOf(keys));
        }

        @ChangeListener(
                tables = "by_int",
                include = {"child", "by_day"})
        void longs(Set<Long> keys) {
            hear(Set.copyOf(keys));
        }
    }

    @Test
    void givesKeysAsTheSetsTypeAndAsTheirOwnRowsSpellThem() {
        boolean postgres = backend == Backend.POSTGRES || backend == Backend.LOGICAL;
        String uuid = postgres || isMariadb() ? "UUID" : "CHAR(36)";
        String name = database.collatedTextType();
        database.execute(
                "CREATE TABLE by_uuid (id " + uuid + " PRIMARY KEY)",
                "CREATE TABLE by_day (id DATE PRIMARY KEY, v INTEGER)",
                "CREATE TABLE by_name (id " + name + " PRIMARY KEY)",
                "CREATE TABLE by_int (id INTEGER PRIMARY KEY)",
                "CREATE TABLE child (by_uuid " + uuid + ", by_day DATE, by_name " + name + ", by_int INTEGER"
                        + String.join(
                                "",
                                Stream.of("by_uuid", "by_day", "by_name", "by_int")
                                        .map(", FOREIGN KEY (%1$s) REFERENCES %1$s (id)"::formatted)
                                        .toList())
                        + ")",
                "INSERT INTO by_uuid VALUES ('" + SECOND + "')",
                "INSERT INTO by_day VALUES ('2024-02-29', 0)",
                "INSERT INTO by_name VALUES ('Ann')",
                "INSERT INTO by_int VALUES (7)");
        Typed keys = new Typed();
        TestApp app = start(keys);
        LocalDate day = LocalDate.of(2024, 2, 29);

        assertThat(named(app, keys, "UPDATE by_uuid SET id = '" + FIRST + "'"))
                .containsExactlyInAnyOrder(FIRST, FIRST.toString(), SECOND, SECOND.toString());
        assertThat(named(
                        app,
                        keys,
                        "INSERT INTO child VALUES ('%s', '%s', '%s', 7)"
                                .formatted(FIRST, day, postgres ? "Ann" : "aNN")))
                .containsExactlyInAnyOrder(FIRST, FIRST.toString(), day, "Ann", 7L);
        assertThat(named(app, keys, "UPDATE by_day SET v = 1")).containsExactlyInAnyOrder(day, 7L);
    }
}
