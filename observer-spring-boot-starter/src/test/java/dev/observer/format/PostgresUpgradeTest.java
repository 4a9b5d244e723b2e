package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.support.DatabaseTest;
import dev.observer.support.IndexListener;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;

/** An application starts on a schema of format 1, whose listener "index" has a backlog. */
class PostgresUpgradeTest extends DatabaseTest {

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
        // The fixture's triggers were made for other OIDs. Mending them logs a gap and a re-read that a real upgrade
        // would not have.
        database.execute("SELECT observer.mend_all()", "DELETE FROM observer.log WHERE kind = 'G' OR new = 'reread'");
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

    private int format() {
        return database.jdbc().queryForObject("SELECT format FROM observer.meta", Integer.class);
    }

    @Test
    void upgradesAtStartUpAndLosesNothing() throws IOException {
        installFormatOne();

        TestApp app = startAs(postgres().name(), index);

        assertThat(database.jdbc().queryForMap("SELECT format, oldest_format FROM observer.meta"))
                .isEqualTo(Map.of("format", 3, "oldest_format", 3));
        expectBacklog();
        assertHears(app, 3);
    }

    @Test
    void anOldFormatsTriggersKeepTheOrderOfNestedWritesFromTheUpgradeOn() throws IOException {
        installFormatOne();
        database.execute(
                "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN DELETE FROM t WHERE id = 4; RETURN NULL; END'",
                "CREATE TRIGGER fill AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION fill()");
        startAs(postgres().name(), index);
        expectBacklog();

        database.execute("INSERT INTO t VALUES (3), (4)");

        index.expect(
                "INSERT t {id=3, v=null, w=null}",
                "INSERT t {id=4, v=null, w=null}",
                "DELETE t {id=4, v=null, w=null}");
    }

    @Test
    void validateRefusesTheOldFormatAndPrintsTheUpgrade() throws IOException {
        installFormatOne();

        assertLeavesItToADba(postgres().name(), "observer.postgres.install=validate");
    }

    @Test
    void aRoleThatMayNotUpgradeIsRefusedAndPrintsTheUpgrade() throws IOException {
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

        assertLeavesItToADba(role, "observer.postgres.install=auto");
    }

    private void assertLeavesItToADba(String role, String install) {
        String refusal = Throwables.getStackTrace(catchThrowable(() -> startAs(role, install, index)));
        assertThat(refusal).contains("Have a DBA run this SQL");
        assertThat(format()).isOne();
        int begin = refusal.indexOf("BEGIN;");
        String script = refusal.substring(begin, refusal.indexOf("\nCOMMIT;", begin)) + "\nCOMMIT;";

        postgres().admin().execute(script);
        TestApp app = startAs(role, install, index);

        assertThat(format()).isEqualTo(3);
        expectBacklog();
        assertHears(app, 3);
        postgres().admin().execute(script);
        assertHears(app, 4);
    }
}
