package dev.observer.fault;

import static dev.observer.fault.WordListeners.AT_LEAST_ONCE;
import static dev.observer.fault.WordListeners.EXACT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import dev.observer.support.Words;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.springframework.jdbc.core.RowCallbackHandler;

/** A snapshot of many segments loses its instance twice, while its table is written. */
final class SnapshotFaults {

    static final Fault STOP = new Fault("stop amid a snapshot", service -> interrupt(service, false));
    static final Fault KILL = new Fault("kill amid a snapshot", service -> interrupt(service, true));
    static final List<Fault> ALL = List.of(STOP, KILL);

    private static final Words WORDS = new Words(4000);
    private static final List<String> LISTENERS = List.of(EXACT, AT_LEAST_ONCE);

    /** Some 400 rows to a segment. */
    private static final String[] SETTINGS = {WordListeners.class.getName(), "observer.delivery.max-batch-size=50"};

    private SnapshotFaults() {}

    /** The service's own writers would only slow it down. */
    private static Cause interrupt(Service service, boolean kills) throws Exception {
        service.whileHeld(() -> interruptTwice(service, kills));
        return Cause.NONE;
    }

    private static void interruptTwice(Service service, boolean kills) throws Exception {
        TestDatabase database = service.site().database();
        WORDS.create(service.app(), database);
        DurableConsumers consumers = service.app().consumers();
        try (Writers writers = new Writers(2, service.random().nextLong(), random -> {
            WORDS.write(service.app(), random);
            LockSupport.parkNanos(10_000_000);
            return 1;
        })) {
            long sent = 0;
            for (int interruption = 0; interruption < 2; interruption++) {
                PeerJvm runner = service.launchJvm(SETTINGS);
                try {
                    writers.release();
                    sent = awaitRows(consumers, sent + service.random().nextInt(250, 500));
                    if (!kills) {
                        runner.stop();
                    }
                } finally {
                    runner.kill();
                }
                long goal = writers.written() + 30;
                Waits.until(() -> assertThat(writers.written()).isGreaterThan(goal));
                writers.hold();
            }
            assertThat(LISTENERS)
                    .as("snapshots under way")
                    .anyMatch(name -> service.app().status(name).snapshot() != null);
            PeerJvm runner = service.launchJvm(SETTINGS);
            try {
                writers.release();
                awaitRows(consumers, Long.MAX_VALUE);
                writers.hold();
                check(service, kills);
                runner.stop();
            } finally {
                runner.kill();
            }
        }
        LISTENERS.forEach(consumers::remove);
        Waits.until(() -> service.app().execute("DROP TABLE words"));
    }

    /** Waits until both listeners have had so many rows or all, and returns how many the slower has had. */
    private static long awaitRows(DurableConsumers consumers, long rows) {
        long[] least = {0};
        Waits.until(() -> {
            least[0] = consumers.list().stream()
                    .filter(status -> LISTENERS.contains(status.name()))
                    .mapToLong(status -> status.snapshot() != null
                            ? status.snapshot().rowsSent()
                            : status.position() != null ? Long.MAX_VALUE : 0)
                    .min()
                    .orElse(0);
            assertThat(least[0]).as("rows sent").isGreaterThanOrEqualTo(rows);
        });
        return Math.min(least[0], WORDS.rows());
    }

    /** Only a kill may repeat anything, and only to the listener that runs in no transaction. */
    private static void check(Service service, boolean killed) {
        TestApp app = service.app();
        Map<String, String> words = new TreeMap<>();
        app.jdbc().query("SELECT word, part, n FROM words", (RowCallbackHandler)
                row -> words.put(row.getString(1) + "/" + row.getString(2), row.getString(3)));
        for (String name : LISTENERS) {
            boolean repeats = killed && name.equals(AT_LEAST_ONCE);
            Copy copy = new Copy(name, repeats ? Copy.Repeats.AFTER_A_SNAPSHOT : Copy.Repeats.NOTHING);
            Journal journal = new Journal(name, name.equals(EXACT) ? app::jdbc : service::outside);
            Waits.until(() -> {
                journal.replay(copy::apply);
                copy.assertMatches(words);
            });
            assertThat(copy.alarms()).as("the snapshots of %s", name).containsExactly(Copy.SNAPSHOT);
            Waits.until(journal::deleteReplayed);
        }
    }
}
