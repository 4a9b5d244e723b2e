package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import dev.observer.support.IndexListener;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Program;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Dumps of the data or the schema alone. Needs pg_dump and psql on the PATH. */
@Tag("postgres-tools")
class PostgresRestoreTest extends PostgresTest {

    @TempDir
    Path folder;

    /** Dumps a part of another database, in which the listener "index" has run, and loads it into this test's. */
    private void restore(String part) throws Exception {
        TestDatabase source = closing(new PostgresDatabase());
        source.execute(TABLE);
        IndexListener index = new IndexListener();
        try (TestApp app = source.start(index)) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
            index.expect("INSERT t {id=1, v=a}");
        }
        String dump = folder.resolve("dump.sql").toString();
        Program.run("pg_dump", address(source), part, "--no-owner", "--no-privileges", "--file", dump);
        // As by default, psql goes on after rows that collide with those of a schema that is installed already.
        Program.run("psql", address(database), "--file", dump);
    }

    private static String address(TestDatabase of) {
        return of.url().substring("jdbc:".length());
    }

    @Test
    void dataLoadedIntoAMigratedDatabaseIsOneGap() throws Exception {
        startWithTable(new IndexListener()).close();

        restore("--data-only");

        IndexListener index = new IndexListener();
        TestApp app = start(index);
        app.observer().refreshSchema();
        app.execute("DELETE FROM t");
        index.expect("MISSED t", "DELETE t {id=1, v=a}");
    }

    @Test
    void aSchemaWithoutItsDataStartsAndCapturesEachChangeOnce() throws Exception {
        restore("--schema-only");
        assertThat(count("observer.meta")).isZero();

        IndexListener index = new IndexListener();
        TestApp app = start(index);
        app.execute("INSERT INTO t VALUES (2, 'b')");

        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}");
        index.expect("INSERT t {id=2, v=b}");
    }

    static class Rows extends Ear {
        @ChangeListener(tables = "t, u", durable = "rows")
        void on(RowChange change) {
            hear(change);
        }
    }

    @Test
    void oneResumeEndsThePauseAfterAWholeDumpIsRestored() throws Exception {
        TestDatabase source = closing(new PostgresDatabase());
        source.execute(TABLE, "CREATE TABLE u (id INTEGER PRIMARY KEY)");
        source.start(new Rows()).close();
        String dump = folder.resolve("whole.sql").toString();
        Program.run("pg_dump", address(source), "--no-owner", "--no-privileges", "--file", dump);
        Program.run("psql", address(database), "--file", dump);

        Rows rows = new Rows();
        TestApp app = start(rows);
        app.awaitState("rows", DurableConsumers.State.PAUSED, "public.t", "public.u");
        app.execute("INSERT INTO u VALUES (1)");
        app.consumers().resume("rows");
        rows.expect("INSERT u {id=1}");
    }

    @Test
    void oneResumeEndsThePauseOfAListenerThatRanDuringTheRestore() throws Exception {
        database.execute(TABLE, "CREATE TABLE u (id INTEGER PRIMARY KEY)");
        Rows rows = new Rows();
        TestApp app = start(rows, "observer.schema-check-interval=1h");
        app.awaitDelivery();
        String dump = folder.resolve("whole.sql").toString();
        Program.run("pg_dump", address(database), "--clean", "--file", dump);
        Program.run("psql", address(database), "--single-transaction", "--file", dump);

        app.awaitState("rows", DurableConsumers.State.PAUSED, "public.t", "public.u");
        app.observer().refreshSchema();
        app.execute("INSERT INTO u VALUES (1)");
        app.consumers().resume("rows");
        rows.expect("INSERT u {id=1}");
    }

    @Test
    void aRestoreKeepsAnExcludedColumnThatWasDroppedAndAddedAgain() {
        TestApp app = startWithTable("observer.exclude-columns=t.v");
        app.execute("ALTER TABLE t DROP COLUMN v", "ALTER TABLE t ADD COLUMN v TEXT");
        app.events();

        database.execute("UPDATE observer.marker SET epoch = 0");
        TestApp.eventually(() -> assertThat(app.heardRows()).contains("MISSED t"));

        app.execute("INSERT INTO t VALUES (1, 'hush')");
        assertThat(app.heardRows()).endsWith("INSERT t {id=1}");
    }
}
