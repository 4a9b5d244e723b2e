package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.Jvm;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;

/** A JVM whose parallel listener fails now and then is killed again and again. */
@Tag("slow")
class ParallelKillTest {

    private static final int KEYS = 20;
    private static final int VERSIONS = 100;
    private static final int KILLS = 4;

    static class Hook {
        @Value("${hook.file}")
        Path file;

        private final Random random = new Random(20261227);

        @ChangeListener(tables = "t", durable = "hook", concurrency = "8")
        void on(RowChange change) throws Exception {
            TimeUnit.MILLISECONDS.sleep(random.nextInt(8));
            if (random.nextInt(40) == 0) {
                throw new IOException("unavailable");
            }
            Files.writeString(
                    file,
                    change.key().get("id") + " " + change.after().get("version") + "\n",
                    StandardOpenOption.APPEND);
        }
    }

    /** The JVM that is killed. */
    public static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) throws InterruptedException {
            new TestApp(
                    arguments[0],
                    Hook.class,
                    "hook.file=" + arguments[1],
                    "observer.retry.initial-delay=20ms",
                    "logging.level.root=off");
            new CountDownLatch(1).await();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {SqliteDatabase.class, PostgresDatabase.class})
    void losesNothingAndKeepsEachKeysOrder(Class<? extends TestDatabase> kind, @TempDir Path folder) throws Exception {
        try (TestDatabase database = kind.getConstructor().newInstance()) {
            fill(database, folder);
            int[] newest = new int[KEYS];
            for (int life = 1; life <= KILLS + 1; life++) {
                Path file = Files.createFile(folder.resolve("life-" + life));
                if (kind == PostgresDatabase.class) {
                    database.execute("DELETE FROM observer.lease");
                }
                boolean last = life > KILLS;
                try (Jvm victim = new Jvm("128m", Victim.class, database.url(), file.toString())) {
                    TestApp.eventually(() -> assertThat(
                                    last
                                            ? Arrays.stream(follow(newest, file))
                                                    .allMatch(version -> version == VERSIONS)
                                            : Files.readAllLines(file).size() > 300)
                            .as(victim.output())
                            .isTrue());
                }
                System.arraycopy(follow(newest, file), 0, newest, 0, KEYS);
            }
            assertThat(newest).containsOnly(VERSIONS);
        }
    }

    private static void fill(TestDatabase database, Path folder) {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, version INTEGER)");
        try (TestApp app = database.start(Hook.class, "hook.file=" + folder, "observer.consumers.exclude=*")) {
            IntStream.range(0, KEYS).forEach(id -> app.jdbc().update("INSERT INTO t VALUES (?, 1)", id));
            IntStream.range(1, VERSIONS).forEach(version -> app.execute("UPDATE t SET version = version + 1"));
        }
    }

    /** A life may begin with repeats, but skips no version and never goes back. */
    private static int[] follow(int[] before, Path file) throws IOException {
        int[] newest = before.clone();
        int[] previous = new int[KEYS];
        for (String line : Files.readAllLines(file)) {
            int key = Integer.parseInt(line.substring(0, line.indexOf(' ')));
            int version = Integer.parseInt(line.substring(line.indexOf(' ') + 1));
            assertThat(version)
                    .as("key %d", key)
                    .isBetween(previous[key] + 1, (previous[key] == 0 ? before[key] : previous[key]) + 1);
            previous[key] = version;
            newest[key] = Math.max(newest[key], version);
        }
        return newest;
    }
}
