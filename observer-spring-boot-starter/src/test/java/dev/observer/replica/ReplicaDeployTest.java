package dev.observer.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What instances, their settings and the target's file go through never leaves a replica well and different. */
class ReplicaDeployTest {

    private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, w TEXT)";

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "POSTGRES_TO_SQLITE"})
    void pausesUntilAnEarlierInstancesExclusionHasLapsed(Pair.Pairing pairing) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(TABLE);
            pair.start("observer.exclude-columns=t.w").execute("INSERT INTO t VALUES (1, 'a', 'b')");
            pair.awaitRows("SELECT v, w FROM t", "{v=a, w=null}");

            pair.start("observer.log.retention=1s");
            pair.awaitPause("the log lacks the columns [w]", "observer.replicas.r.exclude-columns");

            pair.app.execute("INSERT INTO t VALUES (2, 'c', 'd')");
            pair.source.execute(
                    pairing.source == Pair.Kind.SQLITE
                            ? "UPDATE observer_claim SET expires_at = 1 WHERE instr(patterns, CAST('t.w' AS BLOB))"
                            : "UPDATE observer.claim SET expires_at = '-infinity' WHERE hide <> '{}'");
            pair.awaitEqual("t");
            pair.app.awaitState(Pair.REPLICA, DurableConsumers.State.ACTIVE);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "POSTGRES_TO_SQLITE"})
    void pausesForAnotherInstancesExclusionButNotForItsOwnUnderANewName(Pair.Pairing pairing) {
        try (Pair pair = new Pair(pairing)) {
            pair.both(TABLE);
            TestApp app = pair.start("observer.exclude-columns=t.w");
            app.awaitDelivery();
            pair.target.execute("ALTER TABLE t RENAME COLUMN w TO x");
            app.execute("ALTER TABLE t RENAME COLUMN w TO x", "INSERT INTO t VALUES (1, 'a', 'b')");
            pair.awaitRows("SELECT v, x FROM t", "{v=a, x=null}");

            try (TestApp other = pair.source.start("observer.exclude-columns=t.v")) {
                other.execute("UPDATE t SET v = 'c'");
                pair.awaitPause("the log lacks the columns [v");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE_TO_SQLITE", "POSTGRES_TO_SQLITE"})
    void theInstanceWithTheNewUrlTakesOverWhileTheOldOneRuns(Pair.Pairing pairing) {
        try (Pair pair = new Pair(pairing);
                TestDatabase next = Pair.Kind.SQLITE.create()) {
            pair.both(TABLE);
            next.execute(TABLE);
            pair.start().execute("INSERT INTO t VALUES (1, 'a', 'b')");
            pair.awaitEqual("t");

            try (TestApp deployed = Pair.push(pair.source, next)) {
                deployed.execute("INSERT INTO t VALUES (2, 'c', 'd')");
                TestApp.eventually(() -> assertThat(Pair.rows(next, "SELECT id FROM t"))
                        .containsExactly("{id=1}", "{id=2}"));
            }
        }
    }

    @Test
    @Tag("slow")
    void theOldUrlCatchesUpWhenTheDeployIsAbandoned() {
        try (Pair pair = new Pair(Pair.Pairing.POSTGRES_TO_SQLITE);
                TestDatabase next = Pair.Kind.SQLITE.create()) {
            pair.both(TABLE);
            next.execute(TABLE);
            pair.start().awaitDelivery();
            try (TestApp deployed = Pair.push(pair.source, next)) {
                deployed.execute("INSERT INTO t VALUES (1, 'a', 'b')");
                TestApp.eventually(
                        () -> assertThat(Pair.rows(next, "SELECT id FROM t")).hasSize(1));
            }

            pair.awaitEqual("t");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "file and WAL", "link"})
    void followsTheTargetsFileWhenItIsReplaced(String replaced) throws IOException {
        try (Pair pair = new Pair(Pair.Pairing.SQLITE_TO_SQLITE)) {
            SqliteDatabase target = (SqliteDatabase) pair.target;
            Path file = target.file("app.db");
            Path backup = target.file("backup.db");
            if (replaced.equals("link")) {
                Files.createSymbolicLink(file, Files.createFile(target.file("first.db")));
            }
            pair.both(TABLE);
            TestApp app = pair.start();
            app.execute("INSERT INTO t VALUES (1, 'a', 'b')");
            pair.awaitEqual("t");
            // The old WAL would undo this, or damage it.
            target.execute("CREATE TABLE theirs AS SELECT 'kept' AS v", "VACUUM INTO '" + backup + "'");
            target.execute("UPDATE theirs SET v = 'lost'");
            app.execute("INSERT INTO t VALUES (2, 'c', 'd')");
            pair.awaitEqual("t");
            app.awaitDelivery();

            if (replaced.equals("file and WAL")) {
                Files.delete(target.file("app.db-wal"));
                Files.delete(target.file("app.db-shm"));
            }
            Files.move(
                    replaced.equals("link") ? Files.createSymbolicLink(target.file("next"), backup) : backup,
                    file,
                    StandardCopyOption.ATOMIC_MOVE);
            app.execute("INSERT INTO t VALUES (3, 'e', 'f')");
            app.awaitDelivery();

            pair.awaitEqual("t");
            pair.awaitRows("SELECT v FROM theirs", "{v=kept}");
        }
    }
}
