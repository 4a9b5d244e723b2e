package dev.observer.fault;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.observer.DurableConsumers;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Jvm;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Relay;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * Contending writers in two JVMs, and on SQLite the {@code sqlite3} program, run while faults strike. By default this is the short form; the properties
 * {@code faults}, {@code changes} and {@code seed} make it longer or different.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS) // It has a limit of its own, which grows with its length.
@Tag("slow")
class FaultRunTest extends DatabaseTest {
    private static final int FAULTS = Integer.getInteger("faults", 7);
    private static final int CHANGES = Integer.getInteger("changes", 10_000);
    private static final long SEED = Long.getLong("seed", 20261225);
    private static final Duration LIMIT = Duration.ofSeconds(120 + FAULTS * 10L + CHANGES / 1000);

    private final Random random = new Random(SEED);
    private final Witness witness = new Witness();
    private final Map<String, Fault> faults = new LinkedHashMap<>();
    private Jvm victim;

    private interface Fault {
        void strike() throws Exception;
    }

    /** The replica's target. */
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @Test
    @Tag("sqlite3")
    void onSqlite() throws Exception {
        TestDatabase source = closing(newDatabase());
        run("sqlite", source, source.url());
    }

    @Test
    void onPostgres() throws Exception {
        PostgresServer server = closing(PostgresServer.own());
        PostgresDatabase source = new PostgresDatabase(server);
        Relay relay = closing(new Relay(server).withoutRecord());
        faults.put(
                "kill backends",
                () -> source.admin()
                        .queryForList(
                                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?",
                                source.name()));
        faults.put("crash the server", () -> server.crash(source));
        faults.put("restart the server", () -> {
            server.stop();
            server.start();
        });
        faults.put("stall the relay", () -> {
            relay.goHalfOpen();
            Thread.sleep(random.nextInt(7000));
            // As the server's keepalive would, in the end. Until then a stalled writer keeps its locks.
            relay.closeHalfOpen();
        });
        run("postgres", source, source.urlVia(relay.port()));
    }

    private void run(String name, TestDatabase source, String url) throws Exception {
        String table = "CREATE TABLE w (id INTEGER PRIMARY KEY, n INTEGER)";
        source.execute(table, "CREATE TABLE ledger (change TEXT)");
        database.execute(table);
        TestApp app = closing(Workload.start(url, database.url(), witness));
        Workload.Ledger ledger = app.bean(Workload.Ledger.class);
        closing(this::kill);
        faults.put("kill a JVM", () -> revive(source));
        faults.put("make listeners throw", () -> ledger.throwsDue.set(3));
        faults.put("make listeners hang", () -> ledger.hangsDue.set(2));
        revive(source);

        Map<String, Integer> struck = new TreeMap<>();
        AtomicBoolean over = new AtomicBoolean();
        Parallel.run(source instanceof SqliteDatabase ? 4 : 3, LIMIT, thread -> {
            if (thread == 0) {
                try {
                    strike(source, struck);
                } finally {
                    over.set(true);
                }
            }
            for (Random own = new Random(SEED + thread); !over.get(); ) {
                if (thread == 3) {
                    Workload.writeAsAnotherProgram(source, own);
                } else {
                    Workload.write(app, own);
                }
            }
        });
        kill();
        // Our next commit logs what another program wrote last.
        if (source instanceof SqliteDatabase) {
            app.execute("DELETE FROM w WHERE id < 0");
        }
        verify(app, source);
        Files.writeString(
                Path.of("target", "faults-" + name + ".txt"),
                "seed " + SEED + ": " + witness.changes + " changes, "
                        + struck.values().stream().mapToInt(count -> count).sum() + " faults " + struck + ", gaps "
                        + witness.gaps + "\n");
    }

    private void strike(TestDatabase source, Map<String, Integer> struck) throws Exception {
        List<String> round = new ArrayList<>();
        for (int count = 0; count < FAULTS || witness.changes.get() < CHANGES; count++) {
            if (round.isEmpty()) {
                round.addAll(faults.keySet());
                Collections.shuffle(round, random);
            }
            long goal = witness.changes.get() + CHANGES / FAULTS;
            await().atMost(LIMIT).until(() -> witness.changes.get() > goal);
            String fault = round.remove(0);
            faults.get(fault).strike();
            struck.merge(fault, 1, Integer::sum);
            await().atMost(LIMIT).ignoreExceptions().untilAsserted(() -> source.execute("SELECT 1"));
        }
    }

    private void verify(TestApp app, TestDatabase source) {
        await().atMost(LIMIT).ignoreExceptions().untilAsserted(() -> {
            app.awaitDelivery();
            assertThat(app.consumers().list())
                    .hasSize(2)
                    .allMatch(consumer -> consumer.lag() == 0 && consumer.state() == DurableConsumers.State.ACTIVE);
        });
        Map<Object, Object> rows = rows(source);
        assertThat(rows(database).toString()).as("the replica").isEqualTo(rows.toString());
        // None of these faults loses a log entry, so not even a reported gap is excused.
        assertThat(witness.gaps).isEmpty();
        assertThat(witness.faults).isEmpty();
        assertThat(new TreeMap<>(witness.rows)).as("the mirror").hasToString(rows.toString());

        assertThat(source.jdbc()
                        .queryForList(
                                "SELECT count(*) FROM ledger UNION SELECT count(DISTINCT change) FROM ledger",
                                Long.class))
                .as("the ledger")
                .containsExactly(witness.changes.get());
        AtomicLong checksum = new AtomicLong();
        source.jdbc().query("SELECT change FROM ledger", (RowCallbackHandler)
                row -> checksum.addAndGet(row.getString(1).hashCode()));
        assertThat(checksum).hasValue(witness.idChecksum.get());
    }

    private static Map<Object, Object> rows(TestDatabase from) {
        return new TreeMap<>(from.jdbc().queryForList("SELECT id, n FROM w").stream()
                .collect(toMap(row -> row.get("id"), row -> row.get("n"))));
    }

    private void revive(TestDatabase source) throws Exception {
        kill();
        victim = new Jvm("192m", Workload.class, source.url(), database.url(), String.valueOf(random.nextLong()));
    }

    private void kill() throws Exception {
        if (victim != null) {
            victim.close();
        }
    }
}
