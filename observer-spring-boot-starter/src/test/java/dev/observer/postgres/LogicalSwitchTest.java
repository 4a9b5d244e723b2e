package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.system.CapturedOutput;

/** Switching between the two ways of capturing, on a database that is in use. */
class LogicalSwitchTest extends LogicalTest {

    @Test
    void aBulkTableThatKeepsItsTriggersIsRelayedInOrder() {
        database.execute("CREATE TABLE kept (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)");
        start("observer.postgres.capture=triggers", "observer.postgres.bulk-tables=kept")
                .close();
        TestApp app = startLogical();

        database.execute(
                "INSERT INTO kept VALUES (0); INSERT INTO kept SELECT generate_series(1, 50); DELETE FROM kept");

        assertThat(app.events(RowChange.class)).map(RowChange::id).hasSize(102).doesNotHaveDuplicates();
    }

    private static final String IDENTITIES =
            "SELECT relname || ':' || relreplident::text FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace ORDER BY 1";

    private void awaitOff() {
        TestApp.eventually(
                () -> assertThat(count("observer.relay WHERE state <> 'off'")).isZero());
        assertThat(slots()).isZero();
        assertThat(count("pg_publication")).isZero();
    }

    @Test
    void switchingThereAndBackUnderWritersLosesAndRepeatsNothing() throws Exception {
        database.execute("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0), (2, 0)");
        Follower follower = new Follower();
        TestApp steady = start(TRIGGERS, OFTEN, follower);
        AtomicBoolean writing = new AtomicBoolean(true);
        List<CompletableFuture<Void>> writers = IntStream.range(0, 3)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> {
                            while (writing.get()) {
                                steady.execute("UPDATE t SET n = n + 1 WHERE id = " + (1 + writer % 2));
                                LockSupport.parkNanos(3_000_000);
                            }
                        },
                        work -> new Thread(work).start()))
                .toList();

        try {
            for (int round = 0; round < 2; round++) {
                try (TestApp ignored = startLogical(OFTEN)) {
                    assertThat(tablesWithTriggers()).isEmpty();
                    int before = count("observer.tx WHERE body IS NOT NULL");
                    TestApp.eventually(() -> assertThat(count("observer.tx WHERE body IS NOT NULL"))
                            .isGreaterThan(before + 20));
                }
                awaitOff();
                assertThat(tablesWithTriggers()).containsExactly("t");
            }
        } finally {
            writing.set(false);
            writers.forEach(CompletableFuture::join);
        }

        List<DatabaseEvent> live = steady.events().stream()
                .filter(event -> !(event instanceof ChangeSet))
                .toList();
        assertThat(follower.events().stream().map(DatabaseEvent::position).toList())
                .isEqualTo(live.stream().map(DatabaseEvent::position).toList());
        for (int id : List.of(1, 2)) {
            int last = database.jdbc().queryForObject("SELECT n FROM t WHERE id = ?", Integer.class, id);
            assertThat(live.stream()
                            .map(event -> ((RowChange) event).after())
                            .filter(row -> row.get("id").equals(id))
                            .map(row -> row.get("n"))
                            .toList())
                    .isEqualTo(IntStream.rangeClosed(1, last).boxed().toList());
        }
    }

    @Test
    void aConsumerKeepsItsBacklogThroughRestartsInEitherMode() {
        database.execute(
                TABLE,
                "CREATE TABLE coded (code int NOT NULL CONSTRAINT by_code UNIQUE)",
                "ALTER TABLE coded REPLICA IDENTITY USING INDEX by_code",
                "CREATE TABLE whole (id int)",
                "ALTER TABLE whole REPLICA IDENTITY FULL");
        Follower follower = new Follower();
        start(TRIGGERS, follower).close();
        database.execute("INSERT INTO t VALUES (1, 'a')");

        try (TestApp app = startLogical(follower)) {
            app.execute("INSERT INTO t VALUES (2, 'b')");
            follower.expect("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
            assertThat(column(IDENTITIES)).containsExactly("coded:f", "t:f", "whole:f");
        }
        database.execute("INSERT INTO t VALUES (3, 'c')");
        TestApp app = start(TRIGGERS, OFTEN, follower);
        app.execute("INSERT INTO t VALUES (4, 'd')");
        awaitOff();
        app.execute("INSERT INTO t VALUES (5, 'e')");

        follower.expect("INSERT t {id=3, v=c}", "INSERT t {id=4, v=d}", "INSERT t {id=5, v=e}");
        assertThat(app.heard()).containsExactly("INSERT t {id=4, v=d}", "INSERT t {id=5, v=e}");
        assertThat(column(IDENTITIES)).containsExactly("coded:i", "t:d", "whole:f");
        TestApp.eventually(() -> assertThat(relayOf(app)).isNull());
    }

    @Test
    void anOpenTransactionDelaysTheSwitchButNeitherStartUpNorCapture(CapturedOutput output) throws Exception {
        database.execute(TABLE);
        start(TRIGGERS).close();
        TestApp app;
        try (Connection open = database.connect()) {
            open.setAutoCommit(false);
            Sql.run(open, "INSERT INTO t VALUES (1, 'a')");
            app = start(LOGICAL, OFTEN);
            app.execute("INSERT INTO t VALUES (2, 'b')");
            assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}");
            assertThat(output).contains("captured by triggers until");
            assertThat(relayOf(app).toString()).contains("state=starting", "public.t=it has yet to be moved");
            open.commit();
        }

        awaitMoved(app);
        app.execute("INSERT INTO t VALUES (3, 'c')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=3, v=c}");
    }

    @Test
    void aTableIsNotPublishedUnderAnOpenWriterEvenIfItIsFullAlready() throws Exception {
        database.execute(TABLE, "CREATE TABLE other (id int)", "ALTER TABLE t REPLICA IDENTITY FULL");
        start(TRIGGERS, "observer.tables=t").close();
        TestApp app;
        try (Connection open = database.connect()) {
            open.setAutoCommit(false);
            Sql.run(open, "LOCK TABLE t IN ROW EXCLUSIVE MODE");
            app = start(LOGICAL, "observer.tables=t");
            TestApp.eventually(() -> assertThat(relayOf(app).get("state")).isEqualTo("on"));
            Sql.run(open, "INSERT INTO t VALUES (1, 'a')");
            app.observer().refreshSchema();
            assertThat(tablesWithTriggers()).containsExactly("t");
            Sql.run(open, "INSERT INTO t VALUES (2, 'b')");
            open.commit();
        }
        awaitMoved(app);

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
    }

    @Test
    void twoOpenMigrationsDoNotWaitForEachOthersLockOnThePublication() throws Exception {
        TestApp app = startLogical(NO_CHECKS);
        try (Connection first = app.connect()) {
            first.setAutoCommit(false);
            Sql.run(first, "CREATE TABLE a (id int)", "INSERT INTO a VALUES (1)");
            app.execute("CREATE TABLE b (id int); INSERT INTO b VALUES (2)");
            first.commit();
        }
        awaitMoved(app);

        assertThat(app.heard())
                .containsExactly("CREATED b [id]", "INSERT b {id=2}", "CREATED a [id]", "INSERT a {id=1}");
    }

    @Test
    void aCopyWithoutTheSlotGoesBackToTriggersWithAGapAndNeedsNoPrivilege() {
        database.execute(TABLE);
        startLogical(new Follower()).close();
        awaitSlotFree();
        postgres()
                .admin()
                .execute("SELECT pg_drop_replication_slot('" + slot() + "'); ALTER ROLE "
                        + postgres().name() + " NOREPLICATION");

        TestApp app = start(TRIGGERS, OFTEN, new Follower());

        app.awaitState("follower", DurableConsumers.State.PAUSED, "replication slot was lost");
        awaitOff();
        assertThat(tablesWithTriggers()).containsExactly("t");
    }

    @Test
    void forgetsTheRelayOnceNothingRelayedIsLeft() {
        database.execute(TABLE);
        try (TestApp app = startLogical("observer.log.retention=1s")) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
        }

        start(TRIGGERS, OFTEN, "observer.log.retention=1s");
        TestApp.eventually(() -> assertThat(count("observer.relay")).isZero());
        assertThat(count("observer.tx WHERE body IS NOT NULL")).isZero();
    }

    @Test
    void oneCommandUninstallsButNotUnderARunningRelay() {
        database.execute(TABLE, "CREATE UNLOGGED TABLE kept (id int)");
        try (TestApp app = startLogical(NO_CHECKS)) {
            app.awaitDelivery();
            assertThatThrownBy(() -> database.execute("SET lock_timeout = 500", "SELECT observer.uninstall()"))
                    .hasMessageMatching("(?s).*(Stop every instance|lock timeout|deadlock).*");
            assertThat(column(IDENTITIES)).contains("t:f");
        }
        awaitSlotFree();

        database.execute("SELECT observer.uninstall()");

        assertThat(List.of(slots(), count("pg_publication"), count("pg_namespace WHERE nspname = 'observer'")))
                .containsOnly(0);
        assertThat(tablesWithTriggers()).isEmpty();
        assertThat(column(IDENTITIES)).containsExactly("kept:d", "t:d");
    }

    @Test
    void aSlotThatDroppingTheSchemaLeftBehindIsAnnounced(CapturedOutput output) {
        database.execute(TABLE);
        startLogical().close();
        awaitSlotFree();
        database.execute("DROP SCHEMA observer CASCADE");

        start(TRIGGERS).close();
        assertThat(output).contains("pg_drop_replication_slot('" + slot() + "')");

        TestApp app = startLogical();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }
}
