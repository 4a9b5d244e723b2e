package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.support.IndexListener;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Observer takes no lock that it can do without, and a wait for one holds up nothing else. */
class PostgresLocksTest extends PostgresTest {

    private static final String TRIGGERS =
            "SELECT oid || ':' || xmin FROM pg_trigger WHERE tgrelid IN ('sale'::regclass, 'low'::regclass) AND tgname !~ 'first_row' ORDER BY oid";

    @Test
    void ddlOnOnePartitionLeavesTheOthersAndTheirWritersAlone() throws SQLException {
        database.execute(
                "CREATE TABLE sale (id INTEGER) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF sale FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE high (id INTEGER)",
                "INSERT INTO high VALUES (10)");
        TestApp app = start("observer.tables=sale", NO_CHECKS);
        List<String> before = database.jdbc().queryForList(TRIGGERS, String.class);
        try (Connection writer = database.connect();
                Connection migration = app.connect()) {
            Sql.run(writer, "SET lock_timeout = '5s'", "BEGIN", "INSERT INTO sale VALUES (1)");
            Sql.run(
                    migration,
                    "BEGIN",
                    "ALTER TABLE sale ATTACH PARTITION high FOR VALUES FROM (10) TO (20)",
                    "ALTER TABLE high DISABLE TRIGGER USER");
            Sql.run(writer, "INSERT INTO sale VALUES (2)", "COMMIT");
            Sql.run(migration, "INSERT INTO sale VALUES (11)", "COMMIT", "TRUNCATE high");
        }
        assertThat(app.heard())
                .containsExactly(
                        "INSERT sale {id=1}",
                        "INSERT sale {id=2}",
                        "MISSED sale",
                        "INSERT sale {id=11}",
                        "MISSED sale");
        app.execute("INSERT INTO sale VALUES (12)", "DROP TABLE high");
        assertThat(app.heard()).containsExactly("INSERT sale {id=12}", "MISSED sale");
        assertThat(heardAfterCheck(app)).isEmpty();
        assertThat(database.jdbc().queryForList(TRIGGERS, String.class)).isEqualTo(before);
    }

    @Test
    void ddlStandsIfFollowingItRunsIntoTheStatementTimeOut() throws SQLException {
        TestApp app = start("observer.tables=late", NO_CHECKS);
        try (Connection blocker = database.connect();
                Connection migration = app.connect()) {
            Sql.run(blocker, "BEGIN", "LOCK observer.watched");
            // Shorter than the half second for which Observer's statement would wait.
            Sql.run(migration, "SET statement_timeout = 450", "CREATE TABLE late AS SELECT 1 AS id");
            Sql.run(blocker, "COMMIT");
            Sql.run(migration, "RESET statement_timeout");
        }

        assertThat(heardAfterCheck(app)).contains("MISSED late");
    }

    @Test
    void deliveryAndLeasesGoOnWhileTriggersAndPruningWaitForLocks() throws Exception {
        database.execute(IntStream.range(0, 30)
                .mapToObj(i -> "CREATE TABLE busy_" + i + " (id INTEGER)")
                .toArray(String[]::new));
        IndexListener index = new IndexListener();
        TestApp app = startWithTable("observer.tables=t", index);
        app.awaitDelivery();
        Connection writer = closing(database.connect());
        Sql.run(
                writer,
                "BEGIN",
                IntStream.range(0, 30)
                        .mapToObj(i -> "busy_" + i)
                        .collect(Collectors.joining(", ", "LOCK ", " IN ROW EXCLUSIVE MODE")));
        CompletableFuture<?> subscribing =
                CompletableFuture.runAsync(() -> app.observer().subscribe(event -> {}, "busy_*"));
        await().until(() -> count("pg_locks WHERE NOT granted") > 0);
        String leased = "SELECT max(until)::text FROM observer.lease";
        String until = database.jdbc().queryForObject(leased, String.class);

        app.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        index.expect("INSERT t {id=1, v=a}");
        await().until(() -> !until.equals(database.jdbc().queryForObject(leased, String.class)));
        assertThat(subscribing).isNotDone();
        assertThat(postgres()
                        .admin()
                        .queryForList(
                                "SELECT application_name FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'observer%'",
                                String.class))
                .containsExactlyInAnyOrder("observer", "observer-maintenance", "observer-leases", "observer-state");
        Sql.run(writer, "COMMIT");
        subscribing.join();

        Sql.run(writer, "BEGIN", "LOCK observer.dead_letter");
        CompletableFuture<?> listing =
                CompletableFuture.runAsync(() -> app.consumers().list());
        await().pollInterval(Duration.ofMillis(10)).until(() -> count("pg_locks WHERE NOT granted") > 0);
        app.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=b}");
        Sql.run(writer, "COMMIT");
        listing.join();
        index.expect("INSERT t {id=2, v=b}");
    }
}
