package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where capture sees the application's statements, they tell which column of a new table gets an excluded one's values. */
@OnDatabases({SQLITE, POSTGRES, LOGICAL})
class CopiedColumnContract extends ContractTest {

    private static final String COLUMNS = " (a INTEGER PRIMARY KEY, b TEXT, c TEXT)";

    private TestApp app;

    @BeforeEach
    void startWithUsers() {
        database.execute(
                "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, token TEXT)",
                "INSERT INTO users VALUES (1, 'ann', 'hush')");
        app = start("observer.exclude-columns=users.token");
    }

    @Test
    void hidesExactlyTheColumnThatAQueryFillsFromIt() {
        List<String> expected = new ArrayList<>();
        for (String query : List.of(
                "SELECT * FROM users",
                "(c, a, b) SELECT coalesce(token, name), id, name FROM users",
                "SELECT id, name, k FROM (SELECT id, name, token AS k FROM users) u",
                "WITH u AS (SELECT id, name, token k FROM users) SELECT id, name, k FROM u",
                "SELECT 2, 'x', 'y' WHERE 1 = 0 UNION SELECT id, name, \"token\" FROM users")) {
            String table = "copy" + expected.size();
            app.execute("CREATE TABLE " + table + COLUMNS, "INSERT INTO " + table + " " + query);
            expected.add("INSERT " + table + " {a=1, b=ann}");
        }

        assertThat(app.heardRows()).isEqualTo(expected);
    }

    @Test
    void followsScriptsAndBatches() {
        app.jdbc().update("CREATE TABLE one" + COLUMNS);
        assertThat(app.jdbc().update("INSERT INTO one SELECT * FROM users WHERE id = ?", 1))
                .isOne();
        app.jdbc().update("CREATE TABLE two" + COLUMNS + "; INSERT INTO two SELECT * FROM one");
        int[] counts = app.jdbc().batchUpdate("CREATE TABLE three" + COLUMNS, "INSERT INTO three SELECT * FROM two");

        assertThat(counts).hasSize(2).endsWith(1);
        assertThat(app.heardRows())
                .containsExactly("INSERT one {a=1, b=ann}", "INSERT two {a=1, b=ann}", "INSERT three {a=1, b=ann}");
    }

    @Test
    void followsATableThatIsCreatedFromAQuery() {
        app.execute("CREATE TABLE people AS SELECT token AS k, id FROM users", "DELETE FROM people");

        assertThat(app.heardRows()).containsExactly("MISSED people", "DELETE people {id=1}");
    }

    @Test
    void publishesATableOfTheSameColumnsThatIsFilledOtherwise() {
        app.execute(
                "CREATE TABLE invites (id INTEGER PRIMARY KEY, name TEXT, token TEXT)",
                "INSERT INTO invites VALUES (1, 'al', 'open')");

        assertThat(app.heardRows()).containsExactly("INSERT invites {id=1, name=al, token=open}");
    }
}
