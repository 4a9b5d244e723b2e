package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Relay;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.HealthIndicator;

/** The slot through its life: who reads it, what it holds, and what follows its loss. */
class LogicalSlotTest extends LogicalTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT pg_drop_replication_slot('%1$s')",
                "SELECT pg_drop_replication_slot('%1$s')|SELECT pg_create_logical_replication_slot('%1$s', 'pgoutput')",
                "SELECT pg_replication_slot_advance('%1$s', pg_current_wal_flush_lsn())",
                "DROP PUBLICATION observer_rows|UPDATE t SET v = 'b'|CREATE PUBLICATION observer_rows FOR TABLE t"
            })
    void aSlotThatWasLostWhileNobodyRanIsAGap(String statements) {
        database.execute(TABLE);
        startLogical(new Follower()).close();
        awaitSlotFree();

        database.execute("INSERT INTO t VALUES (1, 'a')");
        database.execute(statements.formatted(slot()).split("\\|"));
        TestApp app = startLogical(new Follower());

        app.awaitState("follower", DurableConsumers.State.PAUSED, "public.t");
        app.events();
        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}");
    }

    @Test
    void aPublicationThatIsDroppedUnderTheRelayIsAGap() {
        database.execute(TABLE);
        TestApp app = startLogical(OFTEN);

        database.execute("DROP PUBLICATION observer_rows; INSERT INTO t VALUES (1, 'a')");

        List<String> heard = new ArrayList<>();
        TestApp.eventually(() -> {
            heard.addAll(app.heard());
            assertThat(heard).containsOnly("MISSED t");
            assertThat(column("SELECT tablename FROM pg_publication_tables WHERE pubname = 'observer_rows'"))
                    .containsExactly("t");
            assertThat(
                            column(
                                    "SELECT state FROM observer.relay WHERE lost IS NULL AND publications = observer.publications_version()"))
                    .containsExactly("on");
        });
        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).endsWith("INSERT t {id=2, v=b}");
    }

    @Test
    void aSlotThatOutgrewTheServersLimitIsAGapButNotForTablesWithTriggers() {
        useOwnServer(Map.of("max_slot_wal_keep_size", "16MB"));
        database.execute(TABLE, "CREATE UNLOGGED TABLE kept (id int)");
        Ear kept = new Ear() {
            @ChangeListener(tables = "kept", durable = "kept")
            void on(RowChange change) {
                hear(change);
            }
        };
        startLogical(new Follower(), kept).close();
        awaitSlotFree();
        database.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO kept VALUES (1)");
        for (int segment = 0; segment < 4; segment++) {
            postgres().admin().execute("SELECT pg_current_xact_id(), pg_switch_wal()");
            postgres().admin().execute("CHECKPOINT");
        }
        assertThat(column("SELECT wal_status FROM pg_replication_slots")).containsExactly("lost");

        TestApp app = startLogical(new Follower(), kept);

        app.awaitState("follower", DurableConsumers.State.PAUSED, "replication slot was lost");
        kept.expect("INSERT kept {id=1}");
    }

    @Test
    void theWalThatIsHeldShowsInHealthAndAMeterAndAnIdleDatabaseLetsItGo() throws Exception {
        TestApp app = startLogical();
        MeterRegistry meters = new SimpleMeterRegistry();
        app.bean(MeterBinder.class).bindTo(meters);
        PostgresDatabase busy = closing(new PostgresDatabase(postgres().server()));
        busy.execute(TABLE);

        try (Connection open = busy.connect()) {
            open.setAutoCommit(false);
            Sql.run(open, "INSERT INTO t VALUES (0)");
            busy.execute("INSERT INTO t SELECT i, repeat('x', 1000) FROM generate_series(1, 20000) i");
            TestApp.eventually(() ->
                    assertThat(meters.get("observer.slot.held").gauge().value()).isGreaterThan(20e6));
            assertThat(app.bean(HealthIndicator.class).health().toString())
                    .containsPattern("heldBytes=\\d{8}")
                    .contains(slot());
        }

        // A slot moves on at the server's records of running transactions. Without a checkpoint they are 15 seconds
        // apart.
        TestApp.eventually(() -> {
            postgres().admin().execute("CHECKPOINT");
            assertThat(meters.get("observer.slot.held").gauge().value()).isLessThan(2e6);
        });
    }

    @Test
    void anotherInstanceTakesOverFromARelayThatHasGoneSilentAndThenFromOneThatStops() throws Exception {
        database.execute(TABLE);
        Relay line = closing(new Relay(postgres().server()));
        TestApp first = closing(new TestApp(postgres().urlVia(line.port()), LOGICAL));
        awaitMoved(first);
        TestApp second = startLogical();
        TestApp third = startLogical();
        database.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(first.heard()).hasSize(1);

        line.goHalfOpen();
        database.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(second.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}");
        line.closeHalfOpen();
        first.close();
        second.close();
        database.execute("INSERT INTO t VALUES (3, 'c')");

        assertThat(third.heard())
                .containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");
    }

    @Test
    void aDeposedRelayCannotStore() {
        startLogical();

        assertThatThrownBy(() -> database.execute("SELECT observer.store_part(token + 1, 1, '') FROM observer.relay"))
                .hasMessageContaining("another term has begun");
    }

    @Test
    void theStreamHoldsUpNoShutdownAndGoesOnAfterARestartAndACrash() throws Exception {
        PostgresServer server = useOwnServer(Map.of());
        database.execute(TABLE);
        TestApp app = startLogical();
        database.execute("INSERT INTO t VALUES (1, 'a')");

        server.stop();
        TestApp.eventually(
                () -> assertThat(server.data().resolve("postmaster.pid")).doesNotExist());
        server.start();
        database.execute("INSERT INTO t VALUES (2, 'b')");
        server.crash(database);
        await().ignoreExceptions()
                .atMost(TestApp.TIMEOUT)
                .until(() -> database.jdbc().update("INSERT INTO t VALUES (3, 'c')") == 1);

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "INSERT t {id=3, v=c}");
    }

    @Test
    void databasesOfOneServerEachHaveASlotThatAStandbyMaySynchronise() {
        database.execute(TABLE);
        TestApp app = startLogical();
        PostgresDatabase other = closing(PostgresDatabase.logical(postgres().server()));
        other.execute(TABLE);
        TestApp neighbour = closing(other.start(LOGICAL));

        other.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(neighbour.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(app.heard()).isEmpty();
        assertThat(count(
                        "pg_replication_slots s WHERE to_jsonb(s) ->> 'failover' IS DISTINCT FROM 'false' AND database IN (current_database(), '"
                                + other.name() + "')"))
                .isEqualTo(2);
    }
}
