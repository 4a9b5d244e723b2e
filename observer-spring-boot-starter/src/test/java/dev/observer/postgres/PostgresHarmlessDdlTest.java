package dev.observer.postgres;

import static dev.observer.postgres.PostgresTest.NO_CHECKS;
import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.SchemaChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A gap needs a write that may be lost, and a re-read needs values that may have changed. */
@OnDatabases({POSTGRES, LOGICAL})
class PostgresHarmlessDdlTest extends ContractTest {

    private enum Told {
        NOTHING,
        REREAD,
        GAP
    }

    private static final String PLAIN =
            "CREATE TABLE # (id int PRIMARY KEY, n int, v varchar(9)); INSERT INTO # VALUES (1, 2, 'a')";
    private static final String PARTITIONED = """
            CREATE TABLE # (id int) PARTITION BY LIST (id); CREATE TABLE #_1 PARTITION OF # FOR VALUES IN (1);
            CREATE TABLE #_2 PARTITION OF # FOR VALUES IN (2); INSERT INTO # VALUES (1)""";

    /** By statements, in which # stands for a table of their own. */
    private final Map<String, Told> expected = new LinkedHashMap<>();

    private void expect(Told told, String... scripts) {
        List.of(scripts).forEach(script -> expected.put(script, told));
    }

    private void assertTold(String create, boolean byApplication, String... excluded) {
        List<String> scripts = List.copyOf(expected.keySet());
        scripts.forEach(script -> database.execute(create.replace("#", "t" + scripts.indexOf(script))));
        TestApp app = start(NO_CHECKS, "observer.exclude-columns=" + String.join(",", excluded));
        app.awaitDelivery();
        for (String script : scripts) {
            String[] statements =
                    script.replace("#", "t" + scripts.indexOf(script)).split(";");
            if (byApplication) {
                app.execute(statements);
            } else {
                database.execute(statements);
            }
        }
        app.observer().refreshSchema();

        List<DatabaseEvent> events = app.events();
        Map<String, Told> told = new LinkedHashMap<>();
        scripts.forEach(script -> told.put(script, worst(events, "t" + scripts.indexOf(script))));
        assertThat(told).containsAllEntriesOf(expected);
    }

    private static Told worst(List<DatabaseEvent> events, String table) {
        return events.stream()
                .filter(event -> event.tables().contains(table))
                .map(event -> event instanceof ChangesMissed
                        ? Told.GAP
                        : event instanceof SchemaChange change && change.requiresReread() ? Told.REREAD : Told.NOTHING)
                .max(Told::compareTo)
                .orElse(Told.NOTHING);
    }

    @Test
    void anotherClientsColumns() {
        expect(
                Told.NOTHING,
                "ALTER TABLE # ALTER v TYPE varchar(99)",
                "ALTER TABLE # ALTER v TYPE text",
                "ALTER TABLE # ADD c int; ALTER TABLE # ALTER c SET DEFAULT 5; UPDATE # SET c = 1",
                "ALTER TABLE # RENAME TO #_renamed");
        expect(
                Told.REREAD,
                "ALTER TABLE # ALTER n TYPE bigint; UPDATE # SET n = 3",
                "ALTER TABLE # ALTER n TYPE int USING n * 100",
                "ALTER TABLE # ALTER v TYPE text USING upper(v)",
                "BEGIN; ALTER TABLE # ALTER n TYPE int USING n * 100; ALTER TABLE # ALTER n SET NOT NULL; COMMIT",
                "ALTER TABLE # ADD c int DEFAULT 5; ALTER TABLE # ALTER c DROP DEFAULT",
                "ALTER TABLE # ADD c int DEFAULT 5; ALTER TABLE # ALTER c DROP DEFAULT; VACUUM FULL #",
                "ALTER TABLE # ADD c int; UPDATE # SET c = 1; ALTER TABLE # RENAME c TO d",
                "ALTER TABLE # ADD c int GENERATED ALWAYS AS (n * 2) STORED",
                "ALTER TABLE # DROP v");
        assertTold(PLAIN, false);
    }

    @Test
    void anotherClientsKeys() {
        expect(
                Told.REREAD,
                "ALTER TABLE # DROP CONSTRAINT #_pkey, ADD PRIMARY KEY (n)",
                "ALTER TABLE # DROP CONSTRAINT #_pkey, ADD UNIQUE (id), ADD PRIMARY KEY (n); UPDATE # SET v = 'b'");
        expect(Told.GAP, "ALTER TABLE # DROP CONSTRAINT #_pkey, ADD PRIMARY KEY (id, n); INSERT INTO # VALUES (1, 3)");
        assertTold(PLAIN, false);
    }

    @Test
    void anotherClientsFirstKey() {
        expect(Told.REREAD, "ALTER TABLE # ADD PRIMARY KEY (id); INSERT INTO # VALUES (1)");
        assertTold("CREATE TABLE # (id int)", false);
    }

    @Test
    void anotherClientsColumnBesideAnExcludedOne() {
        expect(
                Told.NOTHING,
                "ALTER TABLE # ADD c int; UPDATE # SET n = 3",
                "ALTER TABLE # ADD v2 text; UPDATE # SET v2 = v");
        expect(Told.REREAD, "ALTER TABLE # ADD c int DEFAULT 5");
        expect(Told.GAP, "ALTER TABLE # ADD c int; UPDATE # SET c = 3");
        assertTold(PLAIN, false, "*.v*");
    }

    @Test
    void anotherClientsPartitions() {
        expect(Told.NOTHING, "DROP TABLE #_2", "INSERT INTO # VALUES (1); ALTER TABLE # DETACH PARTITION #_2");
        expect(Told.REREAD, "ALTER TABLE # ADD c int DEFAULT 5; ALTER TABLE # ALTER c DROP DEFAULT");
        expect(
                Told.GAP,
                "DROP TABLE #_1",
                "INSERT INTO # VALUES (2); DROP TABLE #_2",
                "UPDATE # SET id = 2; DROP TABLE #_2",
                "ALTER TABLE # DETACH PARTITION #_1; DELETE FROM #_1; VACUUM #_1");
        assertTold(PARTITIONED, false);
    }

    @Test
    void anotherClientsNewPartitions() {
        String create = "CREATE TABLE #_3 PARTITION OF # FOR VALUES IN (3); INSERT INTO # VALUES (3)";
        // A stream has a partition's rows only once that is published.
        expect(backend == LOGICAL ? Told.GAP : Told.NOTHING, create);
        expect(
                Told.GAP,
                create + "; TRUNCATE #_3",
                create + "; ALTER TABLE #_3 DISABLE TRIGGER USER; DELETE FROM #_3; ALTER TABLE #_3 ENABLE TRIGGER USER",
                "BEGIN; CREATE TABLE #_3 AS SELECT 3 AS id; ALTER TABLE # ATTACH PARTITION #_3 DEFAULT; COMMIT",
                """
                BEGIN; CREATE TABLE #_3 (id int) PARTITION BY LIST (id); CREATE TABLE #_4 PARTITION OF #_3 DEFAULT;
                INSERT INTO #_3 VALUES (3); ALTER TABLE # ATTACH PARTITION #_3 DEFAULT; COMMIT""");
        assertTold(PARTITIONED, false);
    }

    @Test
    void theApplicationsPartitions() {
        expect(
                Told.NOTHING,
                "DROP TABLE #_2",
                "DELETE FROM #; DROP TABLE IF EXISTS public.#_1, \"#_2\" CASCADE",
                "DELETE FROM #; ALTER TABLE # DETACH PARTITION #_1");
        expect(Told.GAP, "DROP TABLE #_1, #_2", "INSERT INTO # VALUES (2); ALTER TABLE # DETACH PARTITION #_2");
        assertTold(PARTITIONED, true);
    }

    @Test
    void aPartitionStopsPayingForItsFirstRowAndIsStillKnownToHaveIt() {
        database.execute(PARTITIONED.replace("#", "t"));
        TestApp app = start(NO_CHECKS);
        database.execute("INSERT INTO t VALUES (2)");
        app.observer().refreshSchema();
        assertThat(database.jdbc()
                        .queryForList(
                                "SELECT tgenabled::text FROM pg_trigger WHERE tgname = '!observer_first_row'",
                                String.class))
                .containsExactly("D");

        database.execute("DROP TABLE t_2");
        app.observer().refreshSchema();

        assertThat(app.heard()).containsExactly("INSERT t {id=2}", "MISSED t");
    }
}
