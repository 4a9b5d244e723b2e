package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.SchemaChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Observer did not see must ask for a re-read if it can have changed values or rowids, and only then. */
class SqliteRereadTest extends DatabaseTest {

    private TestApp app;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    private void startWithTables(String durable) {
        database.execute(
                "CREATE TABLE keyless (v)",
                "CREATE TABLE named (k TEXT PRIMARY KEY)",
                "INSERT INTO keyless (rowid, v) VALUES (7, 'a')",
                "INSERT INTO named (rowid, k) VALUES (7, 'a')");
        app = startWithTable("observer.schema-check-interval=1h", "observer.sqlite.durable=" + durable);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.events();
    }

    private List<String> heard() {
        return app.events(SchemaChange.class).stream()
                .map(change -> change.table() + (change.requiresReread() ? " reread" : ""))
                .toList();
    }

    private List<String> afterOthers(String... statements) {
        database.execute(statements);
        app.execute("DELETE FROM t WHERE id = 0");
        return heard();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void vacuumAsksForARereadOfTheTablesThatItRenumbers(String durable) {
        startWithTables(durable);

        app.execute("VACUUM");
        assertThat(heard()).containsExactly("keyless reread");
        assertThat(app.jdbc()
                        .queryForList("SELECT rowid FROM keyless UNION ALL SELECT rowid FROM named", Integer.class))
                .containsExactly(1, 7);

        assertThat(afterOthers("VACUUM")).containsExactly("keyless reread");
        assertThat(afterOthers("VACUUM", "CREATE INDEX i ON t (v)")).contains("keyless reread");
        app.execute("VACUUM INTO '" + ((SqliteDatabase) database).file("copy.db") + "'");
        assertThat(heard()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void anotherClientsNewColumnsAndIndexesNeedNone(String durable) {
        startWithTables(durable);

        assertThat(afterOthers("ALTER TABLE t ADD a")).containsExactly("t");
        assertThat(afterOthers("ALTER TABLE t ADD b", "ALTER TABLE keyless ADD b", "CREATE INDEX i ON t (b)"))
                .containsExactly("keyless", "t");
        assertThat(afterOthers("DROP INDEX i")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "always"})
    void whatCanHaveChangedValuesIsStillReported(String durable) {
        startWithTables(durable);

        assertThat(afterOthers("ALTER TABLE t ADD a DEFAULT 1")).containsExactly("t reread");
        assertThat(afterOthers("DROP TABLE t", "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, a DEFAULT 1, b)"))
                .contains("t reread");
        assertThat(afterOthers("DROP TABLE t", "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, a DEFAULT 1, b, c, d)"))
                .contains("t reread");

        database.execute("ALTER TABLE named ADD filled", "UPDATE named SET filled = 1");
        app.execute("DELETE FROM t WHERE id = 0");
        assertThat(app.events(ChangesMissed.class)).anyMatch(gap -> gap.tables().contains("named"));
    }
}
