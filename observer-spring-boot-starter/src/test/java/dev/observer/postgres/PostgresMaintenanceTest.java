package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.SchemaChange;
import dev.observer.support.IndexListener;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Maintenance that changes no row is no gap, and what does change rows or stop capture is one. */
@Tag("slow")
class PostgresMaintenanceTest extends PostgresTest {

    /** A default that only the catalog holds, which the next rewrite clears. */
    private TestApp startWithAddedColumn() {
        database.execute(TABLE, "INSERT INTO t VALUES (1, 'a')", "ALTER TABLE t ADD COLUMN n INTEGER DEFAULT 7");
        return start(NO_CHECKS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"VACUUM FULL t", "CLUSTER t USING t_pkey"})
    void rewritingATableAsItIsIsNoGap(String rewrite) {
        TestApp app = startWithAddedColumn();

        database.execute(rewrite, "DELETE FROM t");

        assertThat(heardAfterCheck(app)).containsExactly("DELETE t {id=1, v=a, n=7}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"n TYPE INTEGER USING n + 1", "v TYPE TEXT USING upper(v)"})
    void anotherClientsRewriteOfTheValuesRequiresAReread(String change) {
        TestApp app = startWithAddedColumn();

        database.execute("ALTER TABLE t ALTER COLUMN " + change);
        app.observer().refreshSchema();

        assertThat(app.events())
                .singleElement()
                .isInstanceOfSatisfying(
                        SchemaChange.class,
                        ddl -> assertThat(ddl.requiresReread()).isTrue());
    }

    @Test
    void rewritingTheMarkerKeepsTheLog() {
        startWithTable(new IndexListener()).close();

        database.execute(
                "INSERT INTO t VALUES (1, 'a')",
                "WITH old AS (DELETE FROM observer.marker RETURNING *) INSERT INTO observer.marker SELECT * FROM old");

        IndexListener index = new IndexListener();
        start(index);
        index.expect("INSERT t {id=1, v=a}");
    }

    /** The second is a state that DDL which races with ours gives too. */
    @ParameterizedTest
    @ValueSource(strings = {"disk_full", "internal_error"})
    void anErrorWhileCreatingTriggersIsAGapAndHealthIsDownUntilItPasses(String error) {
        TestApp app = startWithTable("observer.schema-check-interval=100ms");
        postgres().admin().execute("""
                CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE %s; END';
                CREATE EVENT TRIGGER refuse ON ddl_command_start WHEN TAG IN ('CREATE TRIGGER') EXECUTE FUNCTION refuse()""".formatted(error));

        database.execute("CREATE TABLE u (id INTEGER)", "INSERT INTO u VALUES (1)");

        TestApp.eventually(() -> assertThat(health(app)).startsWith("DOWN").contains("public.u"));
        TestApp.eventually(() -> assertThat(app.heard()).contains("MISSED u"));

        postgres().admin().execute("DROP EVENT TRIGGER refuse");
        TestApp.eventually(() -> assertThat(health(app)).startsWith("UP"));
        app.execute("INSERT INTO u VALUES (2)");
        assertThat(app.heardRows()).containsExactly("MISSED u", "INSERT u {id=2}");
    }

    private static String health(TestApp app) {
        return app.bean(HealthIndicator.class).health().toString();
    }
}
