package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Observer's tables in the file come and go without harm to the application's. */
class SqliteOwnTablesTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000").durable();
    }

    private List<String> definitions() {
        return database.jdbc()
                .queryForList(
                        "SELECT sql FROM sqlite_master WHERE name NOT GLOB '*observer*' ORDER BY name", String.class);
    }

    @Test
    void makingThemLeavesTheApplicationsDefinitionsAsTheyAre() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT CHECK (v <> \"never\"))",
                "CREATE VIEW quoted AS SELECT \"text\" FROM t");
        List<String> before = definitions();

        TestApp app = start();
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(definitions()).isEqualTo(before);
    }

    @Test
    void oneThatIsDroppedIsMadeAnew() {
        startWithTable().close();
        database.execute("DROP TABLE \"observer$dropped\"");

        TestApp app = start();
        app.execute("DROP TABLE t");

        assertThat(app.heard()).containsExactly("DROPPED t []");
        assertThat(database.jdbc().queryForList("SELECT name FROM \"observer$dropped\"", String.class))
                .containsExactly("t");
    }
}
