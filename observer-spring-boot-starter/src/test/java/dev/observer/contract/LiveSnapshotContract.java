package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static dev.observer.support.Backend.SQLITE_ROLLBACK_JOURNAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericApplicationContext;

/** What a listener with {@code snapshot = true} and no durable name is sent, on every database. */
@OnDatabases({SQLITE, SQLITE_DURABLE, SQLITE_ROLLBACK_JOURNAL, POSTGRES, LOGICAL, MYSQL})
public class LiveSnapshotContract extends ContractTest {

    /** It hears signals and rows in methods of their own. */
    public static class Cache extends Ear {
        @ChangeListener(tables = "t", snapshot = true)
        void rows(List<RowChange> changes) {
            changes.forEach(this::hear);
        }

        @ChangeListener
        void signal(SnapshotSignal signal) {
            hear(signal);
        }
    }

    @Test
    void loadsAtEachStartAndAfterAGapOrDdlThatChangesRows() throws SQLException {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, secret TEXT)",
                "CREATE TABLE other (id INTEGER)",
                "INSERT INTO t VALUES (1, 'a', 'hush')");
        String hide = "observer.exclude-columns=t.secret";
        Cache cache = new Cache();
        try (TestApp app = start(cache, hide)) {
            assertThat(cache.take()).containsExactly("STARTED t", "SNAPSHOT t {id=1, v=a}", "FINISHED t");
            app.execute("UPDATE t SET v = 'b'", "INSERT INTO other VALUES (1)");
            cache.expect("UPDATE t {id=1, v=a} {id=1, v=b}");
        }

        TestApp app = start(cache, hide, "spring.datasource.hikari.maximum-pool-size=1");
        assertThat(cache.take()).containsExactly("STARTED t", "SNAPSHOT t {id=1, v=b}", "FINISHED t");

        database.writeUnheard(app, "UPDATE t SET v = 'c'");
        app.awaitDelivery();
        assertThat(cache.take()).endsWith("STARTED t", "SNAPSHOT t {id=1, v=c}", "FINISHED t");

        app.execute("ALTER TABLE t ADD COLUMN n INTEGER DEFAULT 7");
        app.awaitDelivery();
        assertThat(cache.take()).endsWith("STARTED t", "SNAPSHOT t {id=1, v=c, n=7}", "FINISHED t");

        app.execute("DELETE FROM t");
        cache.expect("DELETE t {id=1, v=c, n=7}");
    }

    @Test
    void loadsAgainWhenAnotherObservedTableTakesTheName() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY)",
                "CREATE TABLE shadow (id INTEGER PRIMARY KEY)",
                "INSERT INTO shadow VALUES (2)");
        Cache cache = new Cache();
        TestApp app = start(cache, "observer.tables=*");
        cache.take();

        app.execute("ALTER TABLE t RENAME TO former", "ALTER TABLE shadow RENAME TO t");

        TestApp.eventually(
                () -> assertThat(cache.events()).map(TestApp::text).endsWith("SNAPSHOT t {id=2}", "FINISHED t"));
    }

    static class Caches extends Ear {
        @ChangeListener(tables = "t*, u", snapshot = true)
        void rows(List<RowChange> changes) {
            changes.forEach(this::hear);
        }

        @ChangeListener(perTable = true)
        void signal(SnapshotSignal signal) {
            hear(signal);
        }
    }

    @Test
    void loadsOnlyTheTableThatWasRenamedOrOnWhoseRowItFailed() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY)",
                "CREATE TABLE u (id INTEGER PRIMARY KEY)",
                "INSERT INTO t VALUES (1)");
        Caches caches = new Caches();
        TestApp app = start(caches);
        caches.take();

        app.execute("ALTER TABLE t RENAME TO t2");
        caches.expect("STARTED t t2", "SNAPSHOT t2 {id=1}", "FINISHED t t2");

        caches.failOn("INSERT u");
        app.execute("INSERT INTO u VALUES (1)");
        caches.expect("STARTED u", "SNAPSHOT u {id=1}", "FINISHED u");

        app.execute("DELETE FROM u", "DELETE FROM t2");
        caches.expect("DELETE u {id=1}", "DELETE t2 {id=1}");
    }

    record Counter(int id, int n) {}

    /** Each change must begin where the copy stands, so it notices one that is missing or comes twice. */
    static class Counters {
        final Map<Integer, Counter> copy = new ConcurrentHashMap<>();
        final List<String> faults = new CopyOnWriteArrayList<>();
        final AtomicInteger loads = new AtomicInteger();
        final AtomicInteger updates = new AtomicInteger();

        @ChangeListener(snapshot = true)
        void on(Change<Counter> change) {
            Counter held = copy.put(change.after().id(), change.after());
            if (!Objects.equals(held, change.before())) {
                faults.add("held " + held + " and heard " + change.before() + " > " + change.after());
            }
            if (change.operation() == Operation.UPDATE) {
                updates.incrementAndGet();
            }
        }

        @ChangeListener
        void on(SnapshotSignal signal) {
            if (signal.kind() == SnapshotSignal.Kind.STARTED) {
                copy.clear();
                loads.incrementAndGet();
            }
        }
    }

    @Test
    void loadsAmidWritersWithNoGapAndNoOverlap() throws Exception {
        database.execute(
                "CREATE TABLE counter (id INTEGER PRIMARY KEY, n INTEGER)",
                "INSERT INTO counter VALUES (1, 0), (2, 0)");
        TestApp app = start("test.record=false");
        AtomicBoolean writing = new AtomicBoolean(true);
        Parallel.run(3, thread -> {
            while (thread > 0 && writing.get()) {
                app.jdbc().update("UPDATE counter SET n = n + 1 WHERE id = ?", thread);
            }
            try {
                for (int round = 0; thread == 0 && round < 8; round++) {
                    followInAChildContext(app);
                }
            } finally {
                writing.set(false);
            }
        });
    }

    /** A child context can begin to listen while its parent's writers run. */
    private static void followInAChildContext(TestApp app) {
        Counters counters = new Counters();
        try (GenericApplicationContext child = new GenericApplicationContext(app.context())) {
            child.registerBean(Counters.class, () -> counters);
            child.refresh();
            TestApp.eventually(() -> assertThat(counters.updates).hasValueGreaterThan(20));
        }
        assertThat(counters.faults).isEmpty();
        assertThat(counters.loads).hasValue(1);
        assertThat(counters.copy).containsOnlyKeys(1, 2);
    }
}
