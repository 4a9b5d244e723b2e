package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Rows come out right, whatever constraints the target has. */
@ParameterizedClass
@EnumSource(Pair.Pairing.class)
@ExtendWith(OutputCaptureExtension.class)
class ReplicaRowsTest {
    private static final String REPORT_RESYNCS = "logging.level.dev.observer.internal.replica=info";

    private final Pair.Pairing pairing;
    private final Pair pair;

    ReplicaRowsTest(Pair.Pairing pairing) {
        this.pairing = pairing;
        this.pair = new Pair(pairing);
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void copiesThenFollowsCascadesKeyChangesAndSwapsWithoutAnotherResync(CapturedOutput output) {
        pair.both(
                "CREATE TABLE parent (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE)",
                "CREATE TABLE child (parent INTEGER REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, n INTEGER, v TEXT, PRIMARY KEY (parent, n))");
        pair.target.execute(
                "CREATE TABLE theirs (parent INTEGER REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE)");
        pair.source.execute(
                "INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c')",
                "INSERT INTO child VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 1, 'z')");
        TestApp app = pair.start(REPORT_RESYNCS);
        pair.awaitEqual("parent", "child");
        pair.target.execute("INSERT INTO theirs VALUES (1), (2)");

        app.execute(
                "BEGIN",
                "UPDATE parent SET email = 'x' WHERE id = 1",
                "UPDATE parent SET email = 'a' WHERE id = 2",
                "UPDATE parent SET email = 'b' WHERE id = 1",
                "COMMIT");
        pair.awaitEqual("parent", "child");
        app.execute("UPDATE parent SET id = 9 WHERE id = 1");
        pair.awaitEqual("parent", "child");
        app.execute("BEGIN", "DELETE FROM parent WHERE id = 3", "INSERT INTO parent VALUES (4, 'c')", "COMMIT");
        pair.awaitEqual("parent", "child");

        pair.awaitRows("SELECT * FROM theirs", "{parent=2}", "{parent=9}");
        assertThat(output).doesNotContain("resyncs, because");
    }

    @Test
    void aCascadeThatOnlyTheTargetHasRemovesNothingThatTheSourceKeeps() {
        pair.both("CREATE TABLE parent (id INTEGER PRIMARY KEY, v TEXT)");
        pair.source.execute(
                "CREATE TABLE child (id INTEGER PRIMARY KEY, parent INTEGER)",
                "INSERT INTO parent VALUES (1, 'a')",
                "INSERT INTO child VALUES (1, 1)");
        pair.target.execute(
                "CREATE TABLE child (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES parent ON DELETE CASCADE)");
        TestApp app = pair.start("observer.delivery.max-batch-size=1");
        pair.awaitEqual("parent", "child");
        app.execute(
                "BEGIN",
                "INSERT INTO child VALUES (2, 2)",
                "DELETE FROM parent",
                "INSERT INTO parent VALUES (1, 'b'), (2, 'c')",
                "COMMIT");
        pair.awaitEqual("parent", "child");
    }

    @Test
    void getsIntoAndOutOfACycleOfForeignKeys() {
        pair.both("CREATE TABLE person (id INTEGER PRIMARY KEY, partner INTEGER REFERENCES person)");
        pair.source.execute("INSERT INTO person VALUES (1, 2), (2, 1), (3, 4), (4, 5), (5, NULL)");
        TestApp app = pair.start("observer.delivery.max-batch-size=2");
        pair.awaitEqual("person");
        app.execute("INSERT INTO person VALUES (6, 7), (7, 6)");
        pair.awaitEqual("person");
        app.execute("DELETE FROM person WHERE id <> 5");
        pair.awaitEqual("person");
    }

    @Test
    void theSourceWinsAConflict() {
        pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY, u TEXT UNIQUE)");
        pair.source.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        TestApp app = pair.start();
        pair.awaitEqual("t");
        pair.target.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET u = 'theirs'");
        app.execute("UPDATE t SET u = u || '2'");
        pair.awaitEqual("t");
        pair.target.execute("INSERT INTO t VALUES (3, 'same key'), (99, 'd')");
        app.execute("INSERT INTO t VALUES (3, 'c'), (4, 'd')");
        pair.awaitEqual("t");
    }

    @Test
    void overridesIdentitiesAndLeavesGeneratedColumnsToTheTarget() {
        pair.source.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, twice INTEGER GENERATED ALWAYS AS (n * 2) STORED)",
                "INSERT INTO t (id, n) VALUES (7, 1)");
        pair.target.execute("CREATE TABLE t (id INTEGER "
                + (pairing.target == Pair.Kind.POSTGRES ? "GENERATED ALWAYS AS IDENTITY" : "")
                + " PRIMARY KEY, twice INTEGER GENERATED ALWAYS AS (n * 2) STORED, n INTEGER)");
        TestApp app = pair.start();
        pair.awaitEqual("t");
        app.execute("UPDATE t SET id = 8, n = 2", "INSERT INTO t (id, n) VALUES (9, 3)", "UPDATE t SET n = n + 1");
        pair.awaitEqual("t");
        app.execute(
                pairing.source == Pair.Kind.POSTGRES ? "TRUNCATE t" : "DELETE FROM t",
                "INSERT INTO t (id, n) VALUES (1, 1)");
        pair.awaitEqual("t");
    }

    @Test
    void aLargeTransactionArrivesWhole() {
        pair.both("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = pair.start();
        app.awaitDelivery();
        app.execute(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000) INSERT INTO t SELECT i FROM n");
        Set<Integer> seen = new HashSet<>(Set.of(0));
        await().pollInterval(Duration.ofMillis(2))
                .atMost(TestApp.TIMEOUT)
                .until(() -> seen.add(pair.target.jdbc().queryForObject("SELECT count(*) FROM t", Integer.class)));
        assertThat(seen).containsExactlyInAnyOrder(0, 12000);
    }

    @Test
    void aRowThatTheTargetRefusesIsReportedWithoutItsValuesUntilTheSourceCorrectsIt(CapturedOutput output) {
        pair.source.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        pair.target.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, CONSTRAINT short CHECK (length(v) < 5))");
        TestApp app = pair.start();
        app.awaitDelivery();
        app.execute("INSERT INTO t VALUES (1, 'confidential')");
        app.awaitState(Pair.REPLICA, DurableConsumers.State.RETRYING, "short");
        app.execute("UPDATE t SET v = 'fine'");
        pair.awaitEqual("t");
        assertThat(output).doesNotContain("confidential");
    }
}
