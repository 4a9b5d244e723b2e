package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.support.Relay;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Counts the tables that the server looks at. The benchmark has the times. */
class PostgresCatalogCostTest extends PostgresTest {

    private static final String LOOKS =
            "SELECT coalesce(pg_stat_get_xact_function_calls('observer.facts_of'::regproc), 0)";

    @Test
    void aStatementOfAMigrationLooksOnlyAtItsOwnTables() throws SQLException {
        postgres().admin().execute("ALTER ROLE " + postgres().name() + " SET track_functions = pl");
        TestApp app = start(NO_CHECKS);
        try (Connection connection = app.connect()) {
            Sql.run(connection, "BEGIN");
            List<Integer> looks = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                int before = Integer.parseInt(Sql.column(connection, LOOKS).get(0));
                Sql.run(
                        connection,
                        "CREATE TABLE a" + i + " (id INTEGER PRIMARY KEY)",
                        "ALTER TABLE a" + i + " ADD up INTEGER REFERENCES a" + i + " ON DELETE CASCADE",
                        "CREATE TABLE b" + i + " ()",
                        "DROP TABLE b" + i);
                looks.add(Integer.parseInt(Sql.column(connection, LOOKS).get(0)) - before);
            }
            assertThat(looks).containsOnly(looks.get(0)).doesNotContain(0);
            Sql.run(connection, "ROLLBACK");
        }

        app.execute(
                "BEGIN",
                "CREATE TABLE \"It's $observer$ \\\" (id INTEGER)",
                "CREATE TABLE heir () INHERITS (\"It's $observer$ \\\")",
                "ALTER TABLE \"It's $observer$ \\\" ADD v TEXT",
                "ALTER TABLE HEIR RENAME TO Child",
                "DROP TABLE child",
                "COMMIT");
        assertThat(heardAfterCheck(app))
                .containsExactly(
                        "CREATED It's $observer$ \\ [id]",
                        "CREATED heir [id]",
                        "ALTERED It's $observer$ \\ [id, v]",
                        "ALTERED heir [id, v]",
                        "RENAMED child heir [id, v]",
                        "DROPPED child []");
    }

    @Test
    void goesThroughAllTablesOnlyWhenTheCatalogHasChanged() throws Exception {
        Relay relay = closing(new Relay(postgres().server()));
        database.execute(TABLE, "CREATE TYPE mood AS ENUM ('sad')", "CREATE TABLE u (id INTEGER PRIMARY KEY, m mood)");
        TestApp app = closing(new TestApp(
                postgres().urlVia(relay.port()) + "&sslmode=disable", "observer.schema-check-interval=20ms"));
        awaitChecks(relay);
        int scans = relay.count("due(NULL)");
        database.execute("INSERT INTO t VALUES (1, 'a')");
        awaitChecks(relay);
        assertThat(relay.count("due(NULL)")).isEqualTo(scans);
        app.events();

        for (String ddl : List.of(
                "ALTER TABLE t RENAME v TO w",
                "ALTER TABLE t DISABLE TRIGGER USER",
                "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'",
                "ALTER TABLE u DROP CONSTRAINT u_pkey",
                "DROP TABLE u",
                "ALTER SCHEMA public RENAME TO other")) {
            postgres().admin().execute(ddl);
            TestApp.eventually(() -> assertThat(app.heard()).as(ddl).isNotEmpty());
            awaitChecks(relay);
            app.events();
        }
    }

    private static void awaitChecks(Relay relay) {
        int checks = relay.count("catalog_version(");
        TestApp.eventually(() -> assertThat(relay.count("catalog_version(")).isGreaterThan(checks + 3));
    }

    @Test
    void subscribingGoesThroughAllTablesOnlyIfItsOwnLackTriggers() throws Exception {
        Relay relay = closing(new Relay(postgres().server()));
        database.execute(TABLE);
        TestApp app = closing(new TestApp(postgres().urlVia(relay.port()) + "&sslmode=disable", NO_CHECKS));
        int scans = relay.count("catalog_version(");
        app.observer().subscribe(event -> {}, "t").close();
        assertThat(relay.count("catalog_version(")).isEqualTo(scans);

        database.execute("CREATE TABLE unseen (id INTEGER)");
        app.observer().subscribe(event -> {}, "unseen");
        database.execute("INSERT INTO unseen VALUES (1)");
        assertThat(app.heardRows()).containsExactly("INSERT unseen {id=1}");
    }

    @Test
    void aNewClaimOnIntactTablesMakesNoInstanceGoThroughAll() throws Exception {
        Relay relay = closing(new Relay(postgres().server()));
        database.execute(TABLE, "CREATE TABLE u (id INTEGER, pin TEXT)");
        TestApp subscriber = start(NO_CHECKS);
        closing(new TestApp(postgres().urlVia(relay.port()) + "&sslmode=disable", "observer.schema-check-interval=20ms"));
        awaitChecks(relay);
        int scans = relay.count("due(NULL)");
        subscriber.observer().subscribe(event -> {}, "t");
        awaitChecks(relay);
        assertThat(relay.count("newly_claimed(")).isPositive();
        assertThat(relay.count("due(NULL)")).isEqualTo(scans);

        // This one concerns a table that it does not include.
        postgres().admin().execute("SELECT observer.renew_claim('other', '{}', '{}', ARRAY[concat_ws(chr(31), 'public', 'u', 'pin')], false, '1h')");
        TestApp.eventually(() -> assertThat(count("observer.secret")).isOne());
    }

    @Test
    void liveQueriesThatWaitForAConnectionTakeNoThread() throws SQLException {
        TestApp app = startWithTable();
        AtomicInteger results = new AtomicInteger();
        for (int i = 0; i < 40; i++) {
            app.observer()
                    .watch(
                            "SELECT count(*) FROM t, pg_advisory_xact_lock_shared(1)",
                            List.of(),
                            (row, n) -> row.getInt(1),
                            rows -> results.addAndGet(rows.get(0)),
                            error -> {});
        }
        app.awaitDelivery();
        long before = queryThreads();
        try (Connection holder = database.connect()) {
            Sql.run(holder, "SELECT pg_advisory_lock(1)", "INSERT INTO t VALUES (1)");
            await().until(() -> count("pg_locks WHERE NOT granted") == 3);
            assertThat(queryThreads()).isLessThanOrEqualTo(before + 3);
        }
        app.awaitDelivery();
        assertThat(results).hasValue(40);
    }

    private static long queryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("observer-query-"))
                .count();
    }
}
