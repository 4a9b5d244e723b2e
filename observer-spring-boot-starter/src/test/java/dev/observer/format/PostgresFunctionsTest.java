package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresFunctionsTest extends DatabaseTest {

    /** The last revision, and the checksum of its functions. Until a revision is released, its checksum may change. */
    private static final String FUNCTIONS = "1 5c7fa824abb77a88ebf829653a65e534";

    private static final String TRIGGER_FUNCTION = "SELECT prosrc FROM pg_proc WHERE proname ~ '^capture_[0-9]+$'";

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    /** The installed revision, and a checksum of all functions but those that are made for a table. */
    private String functions() {
        return database.jdbc().queryForObject("""
                SELECT observer.installed_revision() || ' ' || md5(string_agg(
                    concat_ws('|', proname, pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile, prosecdef, proconfig, prosrc),
                    '|' ORDER BY proname, pronargs))
                FROM pg_proc WHERE pronamespace = 'observer'::regnamespace AND proname !~ '^capture_[0-9]+$'""", String.class);
    }

    private void pretendRevision(int revision) {
        database.execute(
                "CREATE OR REPLACE FUNCTION observer.installed_revision() RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT "
                        + revision + "'",
                "CREATE OR REPLACE FUNCTION observer.has_rows(tables oid[]) RETURNS boolean LANGUAGE sql AS 'SELECT false'",
                "SELECT observer.mend_all()");
    }

    @Test
    void theFunctionsChangeOnlyWithTheirRevision() {
        startWithTable();

        assertThat(functions())
                .as("Installed schemas get changed functions only if Scripts.REVISION rises above the released one.")
                .isEqualTo(FUNCTIONS);
    }

    @Test
    void aNewRevisionReachesTheSchemaAndItsTriggersWithoutAGap() {
        TestApp old = startWithTable("observer.postgres.capture=triggers", "observer.schema-check-interval=1h");
        String present = functions();
        pretendRevision(0);
        List<String> triggers = database.jdbc().queryForList(TRIGGER_FUNCTION, String.class);

        start("observer.postgres.capture=triggers");

        assertThat(functions()).isEqualTo(present);
        assertThat(database.jdbc().queryForList(TRIGGER_FUNCTION, String.class))
                .hasSameSizeAs(triggers)
                .doesNotContainAnyElementsOf(triggers);
        database.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(old.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    void aLaterRevisionStays() {
        startWithTable().close();
        pretendRevision(999);
        String later = functions();

        start();

        assertThat(functions()).isEqualTo(later);
    }
}
