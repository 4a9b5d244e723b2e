package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeContext;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.Jvm;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.io.StringReader;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** What the stream sends otherwise than a trigger would. */
class LogicalStreamTest extends LogicalTest {

    @Test
    void aStreamedTableHasNoTriggerAndEveryInstanceHearsTheSameEvents() {
        database.execute("CREATE TABLE keyless (v TEXT)");
        TestApp first = startLogical();
        TestApp second = startLogical("observer.poll-interval=1h");

        database.execute("INSERT INTO keyless VALUES ('a')", "UPDATE keyless SET v = 'b'", "DELETE FROM keyless");

        List<RowChange> changes = first.events(RowChange.class);
        assertThat(changes)
                .map(TestApp::text)
                .containsExactly("INSERT keyless {v=a}", "UPDATE keyless {v=a} {v=b}", "DELETE keyless {v=b}");
        assertThat(second.events(RowChange.class))
                .map(RowChange::position)
                .isEqualTo(changes.stream().map(RowChange::position).toList());
        assertThat(tablesWithTriggers()).isEmpty();
        assertThat(count("observer.log")).isZero();
        assertThat(List.of(relayOf(first).get("leading"), relayOf(second).get("leading")))
                .isEqualTo(List.of(true, false));
    }

    @Test
    void tablesThatCannotBePublishedSafelyKeepTheirTriggersAndStayInOrder() {
        database.execute(
                TABLE,
                "CREATE TABLE account (id int PRIMARY KEY, password text)",
                "CREATE TABLE doubled (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)",
                "CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)",
                "CREATE TABLE blob (id int PRIMARY KEY, v text)");
        postgres()
                .admin()
                .execute("CREATE TABLE theirs (id int PRIMARY KEY); GRANT ALL ON theirs TO "
                        + postgres().name());
        TestApp app = startLogical("observer.exclude-columns=account.password", "observer.keys-only=blob");

        app.execute(
                "BEGIN",
                "INSERT INTO account VALUES (1, 'hunter2')",
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT INTO doubled VALUES (2)",
                "INSERT INTO scratch VALUES (3)",
                "INSERT INTO theirs VALUES (4)",
                "UPDATE t SET v = 'b'",
                "COMMIT");

        assertThat(app.heard())
                .containsExactly(
                        "INSERT account {id=1}",
                        "INSERT t {id=1, v=a}",
                        "INSERT doubled {id=2, twice=4}",
                        "INSERT scratch {id=3}",
                        "INSERT theirs {id=4}",
                        "UPDATE t {id=1, v=a} {id=1, v=b}");
        assertThat(relayOf(app).get("triggers"))
                .isEqualTo(Map.of(
                        "public.account", "it has excluded columns",
                        "public.blob", "only its keys may be logged",
                        "public.doubled", "it has a generated column",
                        "public.scratch", "it is unlogged",
                        "public.theirs", "the role that installed Observer does not own it"));
        assertThat(tablesWithTriggers()).containsExactly("account", "blob", "doubled", "scratch", "theirs");
        assertThat(count("observer.tx WHERE position('hunter2'::bytea IN body) > 0"))
                .isZero();
        assertThat(count("observer.log")).isZero();
    }

    /** PostgreSQL 14 has no lists of columns, so there the other publication is a plain one, which does no harm. */
    @Test
    void anotherPublicationsListOfColumnsFailsNoUpdate() {
        boolean lists = Integer.parseInt(column("SHOW server_version_num").get(0)) >= 150_000;
        database.execute(
                TABLE,
                "INSERT INTO t VALUES (1, 'a')",
                "CREATE PUBLICATION theirs FOR TABLE t" + (lists ? " (id)" : ""));
        TestApp app = startLogical();

        app.execute("UPDATE t SET v = 'b'");

        assertThat(app.heard()).containsExactly("UPDATE t {id=1, v=a} {id=1, v=b}");
        assertThat(relayOf(app).get("triggers"))
                .isEqualTo(lists ? Map.of("public.t", "another publication lists its columns") : Map.of());
    }

    @Test
    void aPublishedTableCannotBeMadeUnlogged() {
        database.execute(TABLE);
        TestApp app = startLogical();

        assertThatThrownBy(() -> app.execute("ALTER TABLE t SET UNLOGGED")).hasMessageContaining("publication");
    }

    @Test
    void aTableMovesToItsTriggerAndBackWithinTheTransactionThatAltersIt() {
        database.execute(TABLE);
        TestApp app = startLogical();

        app.execute(
                "BEGIN",
                "INSERT INTO t VALUES (1, 'a')",
                "ALTER TABLE t ADD twice int GENERATED ALWAYS AS (id * 2) STORED",
                "UPDATE t SET v = 'b'",
                "ALTER TABLE t DROP twice",
                "DELETE FROM t",
                "COMMIT");

        assertThat(app.heardRows())
                .containsExactly(
                        "INSERT t {id=1, v=a}",
                        "UPDATE t {id=1, v=a, twice=2} {id=1, v=b, twice=2}",
                        "DELETE t {id=1, v=b}");
    }

    @Test
    void anotherClientsGeneratedColumnFailsNoUpdate() {
        database.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        TestApp app = startLogical(NO_CHECKS);

        database.execute("ALTER TABLE t ADD twice int GENERATED ALWAYS AS (id * 2) STORED", "UPDATE t SET v = 'b'");

        boolean streamsIt = Integer.parseInt(column("SHOW server_version_num").get(0)) >= 180_000;
        assertThat(app.heard())
                .isEqualTo(
                        streamsIt
                                ? List.of("UPDATE t {id=1, v=a, twice=2} {id=1, v=b, twice=2}")
                                : List.of("UPDATE t {id=1, v=a} {id=1, v=b}", "MISSED t"));
        assertThat(heardAfterCheck(app)).containsExactly("ALTERED t [id, v, twice]");
        assertThat(tablesWithTriggers()).containsExactly("t");
    }

    @Test
    void partitionsReportTheirRootWhateverTheirColumnOrder() {
        database.execute(
                "CREATE TABLE p (id int, v text) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE high (v text, id int)",
                "ALTER TABLE p ATTACH PARTITION high FOR VALUES FROM (10) TO (20)");
        TestApp app = startLogical(NO_CHECKS);

        app.execute(
                "INSERT INTO p VALUES (1, 'a')",
                "UPDATE p SET id = 11",
                "CREATE TABLE own PARTITION OF p FOR VALUES FROM (20) TO (30)",
                "INSERT INTO p VALUES (21, 'b')",
                "UPDATE own SET v = 'c'",
                "TRUNCATE p",
                "TRUNCATE low, high");
        assertThat(app.heard())
                .containsExactly(
                        "INSERT p {id=1, v=a}",
                        "DELETE p {id=1, v=a}",
                        "INSERT p {id=11, v=a}",
                        "INSERT p {id=21, v=b}",
                        "UPDATE p {id=21, v=b} {id=21, v=c}",
                        "TRUNCATE p",
                        "MISSED p");

        database.execute(
                "CREATE TABLE theirs PARTITION OF p FOR VALUES FROM (30) TO (40)",
                "INSERT INTO p VALUES (31, 'd')",
                "UPDATE p SET v = 'e'");
        assertThat(heardAfterCheck(app)).containsOnly("MISSED p");

        database.execute(
                "CREATE TABLE brief PARTITION OF p FOR VALUES FROM (40) TO (50)",
                "INSERT INTO p VALUES (41, 'f'), (42, 'g')",
                "DROP TABLE brief");
        assertThat(heardAfterCheck(app)).containsExactly("MISSED p");

        database.execute("ALTER TABLE theirs ENABLE TRIGGER USER");
        assertThat(heardAfterCheck(app)).isEmpty();
        app.execute(
                "UPDATE p SET v = 'f'", "ALTER TABLE p DETACH PARTITION theirs", "INSERT INTO theirs VALUES (32, 'f')");
        assertThat(app.heardRows())
                .startsWith("UPDATE p {id=31, v=e} {id=31, v=f}", "MISSED p")
                .endsWith("INSERT theirs {id=32, v=f}");
    }

    @Test
    void aLargeValueThatAnUpdateLeavesAloneIsInBothRows() {
        database.execute(
                "CREATE TABLE t (id int PRIMARY KEY, n int, v text)",
                "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
                "INSERT INTO t VALUES (1, 1, repeat('é', 50000))");
        TestApp app = startLogical();

        app.execute("UPDATE t SET n = 2");

        RowChange change = app.events(RowChange.class).get(0);
        assertThat(List.of(
                        change.before().get("v"),
                        change.after().get("v"),
                        change.after().get("n")))
                .containsExactly("é".repeat(50_000), "é".repeat(50_000), 2);
    }

    @Test
    void tamperingWithATablesIdentityOrMembershipIsAGap() {
        database.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        TestApp app = startLogical(NO_CHECKS);

        database.execute("ALTER TABLE t REPLICA IDENTITY DEFAULT", "UPDATE t SET v = 'b'");
        assertThat(heardAfterCheck(app)).containsExactly("MISSED t");

        database.execute(
                "ALTER PUBLICATION observer_rows DROP TABLE t",
                "UPDATE t SET v = 'c'",
                "ALTER PUBLICATION observer_rows ADD TABLE t");
        assertThat(heardAfterCheck(app)).containsExactly("MISSED t");

        app.execute("ALTER TABLE t REPLICA IDENTITY NOTHING", "UPDATE t SET v = 'd'");
        assertThat(heardAfterCheck(app)).containsExactly("UPDATE t {id=1, v=c} {id=1, v=d}");
    }

    @Test
    void rowsKeepTheNamesTypesAndKeyOfTheirTimeThoughTheCatalogIsAhead() {
        database.execute(
                "CREATE DOMAIN amount AS int",
                "CREATE TABLE t (note text, id int PRIMARY KEY, one amount, many amount[])");
        startLogical(new Follower()).close();

        database.execute(
                "INSERT INTO t VALUES ('a', 1, 2, '{3}')",
                "ALTER TABLE t RENAME id TO code",
                "INSERT INTO t VALUES ('b', 2, 2, '{3}')",
                "ALTER TABLE t RENAME code TO id",
                "ALTER TABLE t DROP note",
                "INSERT INTO t VALUES (3, 2, '{3}')",
                "DROP DOMAIN amount CASCADE",
                "ALTER TABLE t RENAME id TO number",
                "INSERT INTO t VALUES (4)");
        Follower follower = new Follower();
        startLogical(follower).awaitDelivery();

        assertThat(follower.events())
                .map(event -> ((RowChange) event).key().toString())
                .containsExactly("{id=1}", "{code=2}", "{id=3}", "{number=4}");
        assertThat(((RowChange) follower.events().get(1)).after().asMap())
                .isEqualTo(Map.of("note", "b", "code", 2, "one", 2, "many", List.of(3)));
    }

    @Test
    void barriersAndTransactionsOnOtherTablesTakeNoPosition() {
        database.execute(TABLE, "CREATE TABLE other (id int)");
        TestApp app = startLogical("observer.tables=t");
        Position before = app.observer().currentPosition();

        app.execute(
                "INSERT INTO other VALUES (1)",
                "SELECT pg_logical_emit_message(true, 'observer.barrier', 'forged')",
                "SELECT pg_logical_emit_message(false, 'observer.context', 'user=forged')");

        assertThat(app.heard()).isEmpty();
        assertThat(app.observer().currentPosition()).isEqualTo(before);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.events(RowChange.class))
                .singleElement()
                .matches(change -> change.context().isEmpty());
    }

    @Test
    void aLargeCopyIsStoredInPartsAndAMissingPartIsAGap() throws Exception {
        database.execute(TABLE);
        TestApp app = startLogical(new Follower());
        app.consumers().pause("follower");
        String rows = IntStream.range(0, 4000)
                .mapToObj(id -> id + "\t" + "x".repeat(500) + "\n")
                .collect(Collectors.joining());

        try (Connection connection = database.connect()) {
            connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY t FROM STDIN", new StringReader(rows));
        }

        List<RowChange> changes = app.events(RowChange.class);
        assertThat(changes.stream().map(change -> change.key().get("id")).toList())
                .isEqualTo(IntStream.range(0, 4000).boxed().toList());
        assertThat(changes.stream().map(RowChange::position).distinct()).hasSize(4000);
        assertThat(count("observer.part")).isGreaterThan(1);
        database.execute("DELETE FROM observer.part WHERE last_seq = (SELECT max(last_seq) FROM observer.part)");
        app.consumers().resume("follower");
        app.awaitState("follower", DurableConsumers.State.PAUSED, "missing from the log");
    }

    @Test
    void pruningRemovesRelayedTransactionsAndTheirParts() {
        database.execute(TABLE);
        TestApp app = startLogical("observer.log.retention=2s");

        app.execute("INSERT INTO t SELECT i, repeat('x', 500) FROM generate_series(1, 3000) i");
        app.awaitDelivery();

        TestApp.eventually(
                () -> assertThat(List.of(count("observer.tx"), count("observer.part"), count("observer.tick")))
                        .containsExactly(0, 0, 1));
        app.events();
        app.execute("INSERT INTO t VALUES (0, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=0, v=a}");
    }

    @Test
    void textThatCannotBeSentCostsItsTransactionAndNoMore() {
        database = closing(PostgresDatabase.logical(PostgresServer.sharedLogical(), "SQL_ASCII"));
        database.execute(TABLE);
        TestApp app = startLogical();

        app.execute(
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT INTO t VALUES (2, 'b'), (3, E'\\xff')",
                "INSERT INTO t VALUES (4, 'd')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED t", "INSERT t {id=4, v=d}");
    }

    @Test
    void aTransactionIsNotStoredBeforeQueriesCanSeeIt() throws Exception {
        startLogical();
        try (Connection open = database.connect()) {
            open.setAutoCommit(false);
            String xid = Sql.column(open, "SELECT pg_current_xact_id()").get(0);
            String store = "BEGIN; SELECT observer.store_relayed(token, 1, '{" + xid
                    + "}', '{1}', '{0}', '{0}', '', 0, '{}', ARRAY['{}']) FROM observer.relay";

            assertThatThrownBy(() -> database.execute(store)).hasMessageContaining("not visible yet");
            open.commit();
            assertThatCode(() -> database.execute(store)).doesNotThrowAnyException();
        }
    }

    @Test
    void onlyAStatementThatCommitsOnItsWayBringsTheTriggerForContexts() {
        database.execute(TABLE);
        TestApp app = startLogical();

        try (ChangeContext ignored = ChangeContext.with("user", "a")) {
            app.execute("INSERT INTO t VALUES (1, '') RETURNING id", "VACUUM t");
            assertThat(tablesWithTriggers()).isEmpty();
            app.execute("DO 'BEGIN INSERT INTO t VALUES (2); COMMIT; INSERT INTO t VALUES (3); END'");
        }
        app.execute("INSERT INTO t VALUES (4)");

        assertThat(app.events(RowChange.class))
                .map(change -> change.context().get("user"))
                .containsExactly("a", "a", "a", null);
    }

    /** Meets a row and a message that are larger than its heap. */
    public static final class SmallHeap {
        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], LOGICAL)) {
                app.execute(
                        "SELECT pg_logical_emit_message(true, 'observer.context', repeat('x', 90000000)) IS NULL",
                        "INSERT INTO t VALUES (1, 'a'), (2, repeat('x', 90000000)), (3, 'c')");
                assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED t", "INSERT t {id=3, v=c}");
            }
        }
    }

    @Test
    void aRowBeyondTheHeapIsAGapAndAHugeMessageIsNothing() throws Exception {
        database.execute(TABLE);
        startLogical().close();
        try (Jvm jvm = new Jvm("80m", SmallHeap.class, database.url())) {
            jvm.assertSucceeds();
        }
    }
}
