package dev.observer.replica;

import dev.observer.DurableConsumers;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Relay;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.springframework.dao.DataAccessException;

/** Random writes, migrations, restarts and outages must end with the target equal to the source. */
@Tag("slow")
class ReplicaRandomWorkTest {
    private static final String[] TABLES = {"a", "b", "c"};
    private static final List<String> WRITES = List.of(
            "INSERT INTO a (id, u) VALUES (#, #)",
            "INSERT INTO a (id, u, x) VALUES (#, #, 'v#')",
            "INSERT INTO b (id, a) SELECT #, max(id) FROM a WHERE id <= #",
            "INSERT INTO c (a, n) SELECT id, # FROM a WHERE id < #",
            "UPDATE a SET u = # WHERE id = #",
            "UPDATE a SET id = # WHERE id = #",
            "UPDATE a SET x = 'v#' WHERE id > #",
            "UPDATE a SET boss = # WHERE id = #",
            "UPDATE a SET u = -u; UPDATE a SET u = 9 + u",
            "UPDATE b SET a = # WHERE id > #",
            "UPDATE c SET n = # WHERE a = #",
            "DELETE FROM a WHERE id = #",
            "DELETE FROM b WHERE id = #",
            "DELETE FROM c WHERE a = # AND n < #");
    private static final List<String> MIGRATIONS = List.of(
            "ALTER TABLE a DROP COLUMN x; ALTER TABLE a ADD COLUMN x TEXT",
            "ALTER TABLE a DROP COLUMN y; ALTER TABLE a ADD COLUMN y TEXT DEFAULT 'd#'",
            "ALTER TABLE a RENAME COLUMN x TO z; ALTER TABLE a RENAME COLUMN y TO x; ALTER TABLE a RENAME COLUMN z TO y",
            "ALTER TABLE b ADD COLUMN n@ INTEGER DEFAULT #");

    @Property(tries = 2, seed = "20261225", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void theTargetEndsEqualToTheSource(@ForAll long seed) throws Exception {
        for (Pair.Pairing pairing : Pair.Pairing.values()) {
            try (Pair pair = new Pair(pairing)) {
                play(pair, new Random(seed));
            }
        }
    }

    private static void play(Pair pair, Random random) throws Exception {
        pair.both(
                "CREATE TABLE a (id INTEGER PRIMARY KEY, u INTEGER NOT NULL UNIQUE, boss INTEGER REFERENCES a ON DELETE SET NULL, x TEXT, y TEXT)",
                "CREATE TABLE b (id INTEGER PRIMARY KEY, a INTEGER REFERENCES a ON DELETE SET NULL ON UPDATE CASCADE)",
                "CREATE TABLE c (a INTEGER REFERENCES a ON DELETE CASCADE ON UPDATE CASCADE, n INTEGER, PRIMARY KEY (a, n))");
        Deque<String> targetOwes = new ArrayDeque<>();
        String batches = "observer.delivery.max-batch-size=" + (1 + random.nextInt(5));
        pair.start(batches);
        for (int step = 0; step < 120; step++) {
            int kind = random.nextInt(40);
            if (kind == 0) {
                pair.start(batches);
            } else if (kind == 1) {
                pair.start("observer.replicas.r.url=" + unreachable(pair.target));
                write(pair.app, random);
                pair.app.awaitState(Pair.REPLICA, DurableConsumers.State.RETRYING, "cannot be reached");
                write(pair.app, random);
                pair.start(batches);
            } else if (kind == 2) {
                cutConnections(pair.target);
            } else if (kind < 5) {
                migrate(
                        pair,
                        fill(MIGRATIONS.get(random.nextInt(MIGRATIONS.size())).replace("@", "" + step), random),
                        targetOwes,
                        random);
            } else if (kind < 12) {
                // A later resync would hide a change that was replayed wrongly.
                settle(pair, targetOwes);
            } else {
                write(pair.app, random);
            }
        }
        settle(pair, targetOwes);
    }

    private static void migrate(Pair pair, String migration, Deque<String> targetOwes, Random random) {
        targetOwes.add(migration);
        if (random.nextBoolean()) {
            migrateTarget(pair, targetOwes);
            write(pair.app, random);
        }
        pair.app.execute(migration.split("; "));
    }

    private static void migrateTarget(Pair pair, Deque<String> owed) {
        while (!owed.isEmpty()) {
            pair.target.execute(owed.remove().split("; "));
        }
    }

    private static void settle(Pair pair, Deque<String> targetOwes) {
        migrateTarget(pair, targetOwes);
        pair.awaitEqual(TABLES);
    }

    private static void write(TestApp app, Random random) {
        List<String> texts = Stream.generate(() -> fill(WRITES.get(random.nextInt(WRITES.size())), random))
                .limit(1 + random.nextInt(8))
                .toList();
        app.transaction().executeWithoutResult(status -> {
            for (String text : texts) {
                Object savepoint = status.createSavepoint();
                try {
                    Arrays.stream(text.split("; ")).forEach(app.jdbc()::update);
                } catch (DataAccessException refused) {
                    status.rollbackToSavepoint(savepoint);
                }
            }
        });
    }

    private static String fill(String template, Random random) {
        return Pattern.compile("#").matcher(template).replaceAll(mark -> "" + (1 + random.nextInt(8)));
    }

    private static String unreachable(TestDatabase target) throws IOException {
        return target instanceof PostgresDatabase postgres
                ? postgres.urlVia(Relay.freePort())
                : "jdbc:sqlite:" + ((SqliteDatabase) target).file("absent/app.db");
    }

    private static void cutConnections(TestDatabase target) {
        if (target instanceof PostgresDatabase postgres) {
            postgres.admin()
                    .queryForList(
                            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?",
                            postgres.name());
        }
    }
}
