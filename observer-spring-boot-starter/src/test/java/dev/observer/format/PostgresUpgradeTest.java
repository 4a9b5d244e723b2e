package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.IndexListener;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** An application starts on a schema of format 1, whose listener "index" has a backlog. */
@ExtendWith(OutputCaptureExtension.class)
class PostgresUpgradeTest extends DatabaseTest {

    /** The last format, and the checksum of its functions. Until a format is released, its checksum may change. */
    private static final String FUNCTIONS = "2 983dddc3ce8a3cf73d377553f0660ca3";

    private static final String OUTDATED = "is that of an earlier release of Observer";

    private final IndexListener index = new IndexListener();

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    private PostgresDatabase postgres() {
        return (PostgresDatabase) database;
    }

    private void installFormatOne() throws IOException {
        Fixtures.loadPostgres(database, 1);
        // The fixture's triggers were made for other OIDs. Mending them logs a gap that a real upgrade would not have.
        database.execute("SELECT observer.mend_all()", "DELETE FROM observer.log WHERE kind = 'G'");
    }

    private TestApp startAs(String role, Object... more) {
        return closing(new TestApp(
                postgres().url(role),
                Stream.concat(
                                Stream.of(
                                        "observer.tables=t",
                                        "observer.log.retention=36500d",
                                        "observer.log.max-age=36500d"),
                                Arrays.stream(more))
                        .toArray()));
    }

    private void expectBacklog() {
        index.expect("INSERT t {id=2, v=waits}", "UPDATE t {id=2, v=waits, w=null} {id=2, v=waits, w=1.5}");
    }

    private void assertHears(TestApp app, int id) {
        app.observer().refreshSchema();
        database.execute("INSERT INTO t VALUES (" + id + ")");
        String insert = "INSERT t {id=" + id + ", v=null, w=null}";
        index.expect(insert);
        assertThat(app.heard()).containsExactly(insert);
    }

    /** The installed format, and a checksum of all functions but those that are made for a table. */
    private static String functions(TestDatabase of) {
        return of.jdbc().queryForObject("""
                SELECT (SELECT format FROM observer.meta) || ' ' || md5(string_agg(
                    concat_ws('|', proname, pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile, prosecdef, proconfig, prosrc),
                    '|' ORDER BY proname, pronargs))
                FROM pg_proc WHERE pronamespace = 'observer'::regnamespace AND proname !~ '^capture_[0-9]+$'""", String.class);
    }

    @Test
    void theFunctionsChangeOnlyWithTheFormat() {
        startWithTable();

        assertThat(functions(database))
                .as(
                        "Installed schemas get changed functions only if the format rises. Raise it, and then update FUNCTIONS.")
                .isEqualTo(FUNCTIONS);
    }

    @Test
    void upgradesAtStartUpAndLosesNothing(CapturedOutput output) throws IOException {
        installFormatOne();

        TestApp app = startAs(postgres().name(), index);

        assertThat(functions(database)).isEqualTo(FUNCTIONS);
        assertThat(database.jdbc().queryForObject("SELECT oldest_format FROM observer.meta", Integer.class))
                .isOne();
        expectBacklog();
        assertHears(app, 3);
        assertThat(output).doesNotContain(OUTDATED);
    }

    @Test
    void severalInstancesCanUpgradeAtOnce(CapturedOutput output) throws Exception {
        installFormatOne();
        List<TestApp> apps = new CopyOnWriteArrayList<>();

        Parallel.run(3, thread -> apps.add(database.start("observer.tables=t")));
        apps.forEach(this::closing);

        assertThat(functions(database)).isEqualTo(FUNCTIONS);
        assertThat(output).doesNotContain(OUTDATED);
    }

    @Test
    void validateStartsOnTheOldFormatAndPrintsTheUpgrade(CapturedOutput output) throws IOException {
        installFormatOne();

        assertLeavesItToADba(output, postgres().name(), "observer.postgres.install=validate");
    }

    @Test
    void aRoleThatMayNotUpgradeStartsOnTheOldFormatAndPrintsTheUpgrade(CapturedOutput output) throws IOException {
        installFormatOne();
        String role = postgres().newRole("_app");
        database.execute(
                "GRANT USAGE ON SCHEMA observer TO " + role,
                "GRANT SELECT ON observer.meta, observer.tx, observer.layout, observer.watched, observer.secret TO "
                        + role,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON observer.consumer, observer.lease, observer.dead_letter TO "
                        + role,
                "GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA observer TO " + role,
                "REVOKE ALL ON ALL FUNCTIONS IN SCHEMA observer FROM PUBLIC");

        assertLeavesItToADba(output, role, "observer.postgres.install=auto");
    }

    private void assertLeavesItToADba(CapturedOutput output, String role, String install) {
        String formatOne = functions(database);
        TestApp app = startAs(role, install, index);
        expectBacklog();
        assertHears(app, 3);
        assertThat(functions(database)).isEqualTo(formatOne).startsWith("1 ");

        String log = output.getAll();
        int begin = log.indexOf("BEGIN;", log.indexOf(OUTDATED));
        String script = log.substring(begin, log.indexOf("\nCOMMIT;", begin)) + "\nCOMMIT;";
        for (int id = 4; id <= 5; id++) {
            postgres().admin().execute(script);
            assertThat(functions(database)).isEqualTo(FUNCTIONS);
            assertHears(app, id);
        }

        app.close();
        assertHears(startAs(role, install, index), 6);
        assertThat(output.getAll()).containsOnlyOnce(OUTDATED);
    }
}
