package dev.observer.sqlite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Gate;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.sqlite.SQLiteConnection;

/** What only SQLite has. */
@ExtendWith(OutputCaptureExtension.class)
class SqliteCaptureTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=50");
    }

    @Test
    void givesValuesByStorageClass() {
        database.execute("CREATE TABLE v (i, r REAL, t, b, e, n, g REAL AS (i * 0 + 2))");
        TestApp app = start();
        app.execute("INSERT INTO v VALUES (9007199254740993, 1, 'x' || char(0) || 'y', x'00ff', x'', NULL)");

        assertThat(app.events(RowChange.class).get(0).after().asMap().values())
                .containsExactly(9007199254740993L, 1.0, "x\0y", new byte[] {0, -1}, new byte[0], null, 2.0);
    }

    @Test
    void givesTheRowIdWhereThereIsOne() {
        database.execute(
                "CREATE TABLE plain (v)",
                "CREATE TABLE shadowed (rowid TEXT)",
                "CREATE TABLE \"without\" (k PRIMARY KEY)",
                "CREATE TABLE clustered (k TEXT PRIMARY KEY) STRICT, WITHOUT ROWID");
        TestApp app = start();
        app.execute(
                "INSERT INTO plain (rowid, v) VALUES (7, 'a')",
                "INSERT INTO shadowed VALUES ('a')",
                "INSERT INTO \"without\" VALUES ('a')",
                "INSERT INTO clustered VALUES ('a')");

        assertThat(app.events(RowChange.class))
                .map(RowChange::rowId)
                .containsExactly(OptionalLong.of(7), OptionalLong.of(1), OptionalLong.of(1), OptionalLong.empty());
    }

    @Test
    void capturesATableOfTwoThousandColumns() {
        database.execute(IntStream.range(1, 2000)
                .mapToObj(i -> ", c" + i + " DEFAULT " + i)
                .collect(joining("", "CREATE TABLE wide (id INTEGER PRIMARY KEY", ")")));
        TestApp app = start();
        app.execute("INSERT INTO wide (id) VALUES (1)", "UPDATE wide SET c1999 = 0");

        RowChange update = app.events(RowChange.class).get(1);
        assertThat(update.changedColumns()).containsExactly("c1999");
        assertThat(update.after().asMap()).hasSize(2000).containsEntry("c1234", 1234L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE", "TRUNCATE", "PERSIST", "MEMORY", "WAL", "OFF"})
    void worksInEveryJournalMode(String mode) {
        database = closing(new SqliteDatabase("journal_mode=" + mode));
        TestApp app = startWithTable();
        app.execute("INSERT INTO t VALUES (1, 'a')", "BEGIN", "DELETE FROM t", "ROLLBACK");
        assertThatThrownBy(() -> app.execute("INSERT INTO t VALUES (2, 'undone'), (1, 'duplicate')"))
                .hasMessageContaining("UNIQUE");
        app.execute("DELETE FROM t");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "DELETE t {id=1, v=a}");
    }

    @Test
    void doubtsASavepointThatWasUndoneWithoutAJournal() {
        database = closing(new SqliteDatabase("journal_mode=OFF"));
        TestApp app = startWithTable();
        app.execute(
                "BEGIN", "INSERT INTO t VALUES (1, 'a')", "SAVEPOINT s", "DELETE FROM t", "ROLLBACK TO s", "COMMIT");

        assertThat(app.heard()).endsWith("MISSED t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:sqlite::memory:", "jdbc:sqlite:file:observer-test?mode=memory&cache=shared"})
    void worksInMemory(String url) {
        TestApp app = closing(new TestApp(url, "spring.datasource.hikari.maximum-pool-size=1"));
        app.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)");

        assertThat(app.heard()).containsExactly("CREATED t [id]", "INSERT t {id=1}");
    }

    @Test
    void observesAnAttachedDatabaseAndLocksOnlyTheOneThatIsWritten() throws SQLException {
        SqliteDatabase archive = closing(new SqliteDatabase());
        archive.execute("CREATE TABLE t (code TEXT PRIMARY KEY)");
        TestApp app = startWithTable("observer.tables=t,archive.t");
        try (Connection connection = app.connect();
                Connection other = database.connect()) {
            Sql.run(connection, "ATTACH '" + archive.file("app.db") + "' AS archive");
            Sql.run(other, "BEGIN IMMEDIATE");
            Sql.run(connection, "INSERT INTO archive.t VALUES ('a')");
            Sql.run(other, "COMMIT");
            Sql.run(
                    connection,
                    "DETACH archive",
                    "ALTER TABLE t RENAME COLUMN v TO w",
                    "INSERT INTO t VALUES (1, 'b')");
        }

        assertThat(app.heardRows()).containsExactly("INSERT archive.t {code=a}", "INSERT t {id=1, w=b}");
    }

    @Test
    void survivesAnotherClientDroppingAndRemakingTables() {
        database.execute("CREATE TABLE gone (id INTEGER)");
        TestApp app = startWithTable("observer.sqlite.other-writers=ignore", "observer.schema-check-interval=1h");
        app.transaction().executeWithoutResult(status -> {
            database.execute("DROP TABLE gone", "DROP TABLE t", "CREATE TABLE t (v TEXT PRIMARY KEY, id INTEGER)");
            app.jdbc().update("INSERT INTO t VALUES ('a', 1)");
            app.jdbc().execute("ALTER TABLE t RENAME TO u");
        });

        assertThat(app.heard())
                .containsExactly("DROPPED gone []", "ALTERED t [v, id]", "INSERT t {v=a, id=1}", "RENAMED t u [v, id]");
    }

    @Test
    void asksForARereadOfATableThatAnotherClientRemadeAlike() {
        TestApp app = startWithTable("observer.schema-check-interval=1h");
        database.execute("VACUUM");
        app.observer().refreshSchema();
        assertThat(app.heard()).containsExactly("MISSED t");

        database.execute("DROP TABLE t", "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        app.observer().refreshSchema();
        assertThat(app.events(SchemaChange.class)).singleElement().matches(SchemaChange::requiresReread);
    }

    @Test
    void hearsTheCascadeOfADroppedParent() {
        database.execute(
                "CREATE TABLE p (id INTEGER PRIMARY KEY)",
                "CREATE TABLE c (p REFERENCES p ON DELETE CASCADE)",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c VALUES (1)");
        TestApp app = start();
        app.execute("DROP TABLE p");

        assertThat(app.heard()).containsExactly("DELETE c {p=1}", "DROPPED p []");
    }

    @Test
    void hearsWhatOrFailAndAnOutermostReleaseCommit() {
        TestApp app = startWithTable();
        assertThatThrownBy(() -> app.execute("INSERT OR FAIL INTO t (id) VALUES (1), (1)"))
                .hasMessageContaining("UNIQUE");
        app.execute("SAVEPOINT outermost", "DELETE FROM t", "RELEASE outermost");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=null}", "DELETE t {id=1, v=null}");
    }

    @Test
    void carriesOnAfterTempStoreWipesItsTriggers() {
        TestApp app = startWithTable();
        app.execute("INSERT INTO t (id) VALUES (1)", "PRAGMA temp_store = MEMORY", "INSERT INTO t (id) VALUES (2)");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=null}", "INSERT t {id=2, v=null}");
    }

    @Test
    void keepsAnExcludedColumnOutOfTheCopyThatRebuildsItsTable() {
        database.execute(
                "CREATE TABLE account (id INTEGER PRIMARY KEY, secret TEXT)", "INSERT INTO account VALUES (1, 'hush')");
        TestApp app = start("observer.exclude-columns=account.secret");
        app.execute(
                "CREATE TABLE copy (digest TEXT, id INTEGER PRIMARY KEY)",
                "INSERT INTO copy SELECT secret, id FROM account",
                "DROP TABLE account",
                "ALTER TABLE copy RENAME TO account",
                "DELETE FROM account");

        assertThat(app.heardRows()).containsExactly("INSERT copy {id=1}", "DELETE account {id=1}");
    }

    @Test
    void saysSoWhenAConnectionIsWrittenToPastTheWrapper() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            Sql.run(connection.unwrap(SQLiteConnection.class), "INSERT INTO t VALUES (1, 'unwrapped')");
            assertThat(app.heard()).containsOnly("MISSED t");

            Sql.run(connection, "INSERT INTO t VALUES (2, 'wrapped')");
        }
        assertThat(app.heard()).contains("INSERT t {id=2, v=wrapped}").noneMatch(heard -> heard.contains("unwrapped"));
    }

    @Test
    void saysSoWhenATableComesToBeObservedInTheMiddleOfATransaction() {
        TestApp app = startWithTable("observer.tables=");
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("INSERT INTO t VALUES (1, 'early')");
            app.observer().subscribe(event -> {}, "t");
        });

        assertThat(app.heard()).containsExactly("MISSED t");
    }

    @Test
    void saysSoAfterARestore() {
        TestApp app = startWithTable();
        Path backup = ((SqliteDatabase) database).file("backup.db");
        app.execute(
                "backup to " + backup,
                "INSERT INTO t VALUES (1, 'a')",
                "restore from " + backup,
                "INSERT INTO t VALUES (1, 'b')");

        assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}", "MISSED t", "INSERT t {id=1, v=b}");
    }

    @Test
    void warnsOfAVirtualTable(CapturedOutput output) {
        database.execute("CREATE VIRTUAL TABLE search USING fts5(body)");
        TestApp app = start("observer.tables=*,search");
        app.execute("INSERT INTO search VALUES ('text')");

        assertThat(output).contains("it is a virtual table");
        assertThat(app.heard()).isEmpty();
    }

    @Test
    void spillsForAStuckListenerAndPastThatSaysWhatItDropped() {
        TestApp app = startWithTable("observer.delivery.buffer-size=2KB", "observer.delivery.spill-size=16KB");
        Gate gate = closing(new Gate());
        app.observer().subscribe(event -> gate.pass());
        IntStream.range(0, 500).forEach(id -> app.jdbc().update("INSERT INTO t VALUES (?, 'x')", id));
        gate.open();

        List<String> heard = app.heard();
        assertThat(heard).hasSizeBetween(50, 200).endsWith("MISSED t");
        assertThat(heard.subList(0, heard.size() - 1))
                .isEqualTo(IntStream.range(0, heard.size() - 1)
                        .mapToObj(id -> "INSERT t {id=" + id + ", v=x}")
                        .toList());
        app.execute("DELETE FROM t WHERE id = 0");
        assertThat(app.heard()).containsExactly("DELETE t {id=0, v=x}");
    }
}
