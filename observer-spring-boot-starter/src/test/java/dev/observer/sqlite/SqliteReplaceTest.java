package dev.observer.sqlite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseEvent;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Mirror;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The rows that REPLACE deletes are heard, whether or not the application has triggers of its own. */
class SqliteReplaceTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    static Stream<Arguments> cases() {
        String wide = IntStream.range(0, 45)
                .mapToObj(i -> ", c" + i + " DEFAULT " + i)
                .collect(joining());
        String two = "INSERT INTO r (k, u) VALUES (1, 'a'), (2, 'b');";
        return Stream.of(
                        "CREATE TABLE r (k INTEGER PRIMARY KEY, u TEXT UNIQUE COLLATE NOCASE);" + two
                                + "REPLACE INTO r VALUES (1, 'B')",
                        "CREATE TABLE r (k INTEGER PRIMARY KEY, u UNIQUE);" + two
                                + "UPDATE OR REPLACE r SET k = 2 WHERE k = 1",
                        "CREATE TABLE r (k, u UNIQUE ON CONFLICT REPLACE);" + two + "INSERT INTO r VALUES (3, 'a')",
                        "CREATE TABLE r (k, u TEXT COLLATE NOCASE, PRIMARY KEY (u, k)) WITHOUT ROWID;" + two
                                + "REPLACE INTO r VALUES (1, 'A')",
                        "CREATE TABLE r (k, u);CREATE UNIQUE INDEX i ON r (lower(u) DESC, k > 0) WHERE r.k < 9 -- why\n;"
                                + two + "REPLACE INTO r VALUES (3, 'A'), (9, 'b')",
                        "CREATE TABLE r (k, u NOT NULL DEFAULT 'a' UNIQUE);" + two + "REPLACE INTO r VALUES (3, NULL)",
                        "CREATE TABLE r (k, u, g AS (upper(u)) UNIQUE);" + two + "REPLACE INTO r VALUES (3, 'A')",
                        "CREATE TABLE r (k INTEGER PRIMARY KEY, u UNIQUE" + wide + ");" + two
                                + "REPLACE INTO r (k, u) VALUES (1, 'b')",
                        "CREATE TABLE r (k INTEGER PRIMARY KEY, u UNIQUE, p REFERENCES r ON DELETE SET NULL);" + two
                                + "UPDATE r SET p = 3 - k;REPLACE INTO r VALUES (1, 'b', NULL)")
                .flatMap(script -> Stream.of(Arguments.of(false, script), Arguments.of(true, script)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void hearsTheVictims(boolean withTrigger, String script) {
        database.execute(
                "CREATE TABLE other (n)",
                withTrigger ? "CREATE TRIGGER any AFTER INSERT ON other BEGIN SELECT 1; END" : "SELECT 1");
        TestApp app = start();
        app.execute(script.split(";"));

        List<DatabaseEvent> events = app.events();
        Mirror mirror = new Mirror();
        events.forEach(mirror::apply);
        mirror.assertEquals(database.jdbc(), "r");
        assertThat(events).map(TestApp::text).anyMatch(text -> text.startsWith("DELETE"));
    }

    @Test
    void takesNoRowThatAnotherConnectionDeletedForAVictim() throws SQLException {
        database.execute(
                "CREATE TABLE r (k INTEGER PRIMARY KEY)", "CREATE TRIGGER any AFTER DELETE ON r BEGIN SELECT 1; END");
        TestApp app = start();
        try (Connection first = app.connect();
                Connection second = app.connect()) {
            Sql.run(first, "REPLACE INTO r VALUES (1)", "INSERT OR IGNORE INTO r VALUES (1)");
            Sql.run(second, "DELETE FROM r");
            Sql.run(first, "INSERT INTO r VALUES (2)");
        }

        assertThat(app.heard()).containsExactly("INSERT r {k=1}", "DELETE r {k=1}", "INSERT r {k=2}");
    }

    @Test
    void firesNoneOfTheApplicationsTriggersThatWouldNotHaveFired() {
        TestApp app = startWithTable();
        app.execute(
                "INSERT INTO t VALUES (1, 'a')",
                "CREATE TABLE audit (id)",
                "CREATE TEMP TRIGGER note AFTER DELETE ON t BEGIN INSERT INTO audit VALUES (OLD.id); END",
                "REPLACE INTO t VALUES (1, 'b')");

        assertThat(app.heardRows())
                .containsExactly("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}", "INSERT t {id=1, v=b}");
    }
}
