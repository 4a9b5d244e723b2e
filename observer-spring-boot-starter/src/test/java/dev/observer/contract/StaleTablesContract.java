package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DurableConsumers.State;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.util.Assert;
import org.springframework.util.ObjectUtils;

/** What each kind of listener gets when its copy of some tables may be wrong, whatever the cause. */
@OnDatabases
class StaleTablesContract extends ContractTest {

    private static final String MIGRATION = "ALTER TABLE t ADD COLUMN n INTEGER DEFAULT 7";

    static class Rows extends Ear {
        @ChangeListener(tables = "t*, u", durable = "copy", snapshot = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    static class PerTable extends Rows {
        @ChangeListener(durable = "copy", perTable = true)
        void on(SnapshotSignal signal) {
            hear(signal);
        }
    }

    static class ClearsEverything extends Rows {
        @ChangeListener(durable = "copy")
        void on(SnapshotSignal signal) {
            hear(signal);
        }
    }

    static class Plain extends Ear {
        @ChangeListener(tables = "t*", durable = "plain")
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Told extends Ear {
        @ChangeListener(tables = "t", durable = "told")
        void on(ChangesMissed gap) {
            hear(gap);
        }
    }

    @BeforeEach
    void createTables() {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
                "CREATE TABLE u (id INTEGER PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 'a')");
    }

    private TestApp loaded(Ear copy, Object... settings) {
        TestApp app = start(ObjectUtils.addObjectToArray(settings, copy));
        app.awaitDelivery();
        assertThat(copy.take()).contains("SNAPSHOT t {id=1, v=a}");
        return app;
    }

    @Test
    void aMigrationPausesNobodyAndEachKindOfListenerLearnsOfIt() {
        PerTable copy = new PerTable();
        Plain plain = new Plain();
        Told told = new Told();
        TestApp app = loaded(copy, plain, told);
        app.consumers().pause("copy");

        app.execute(MIGRATION, "INSERT INTO t VALUES (2, 'b', 2)", "DELETE FROM t WHERE id = 2");
        app.consumers().resume("copy");

        copy.expect(
                "INSERT t {id=2, v=b, n=2}",
                "DELETE t {id=2, v=b, n=2}",
                "STARTED t",
                "SNAPSHOT t {id=1, v=a, n=7}",
                "FINISHED t");
        told.expect("MISSED t");
        plain.expect("INSERT t {id=2, v=b, n=2}", "DELETE t {id=2, v=b, n=2}");
        app.awaitState("plain", State.ACTIVE, "a schema change");
        assertThat(app.status("told").reason()).isNull();
        app.consumers().resume("plain");
        eventually(() -> assertThat(app.status("plain").reason()).isNull());
    }

    private static String health(TestApp app) {
        app.awaitDelivery();
        return app.bean(HealthIndicator.class).health().getStatus().getCode();
    }

    @Test
    void aMigrationThatRewritesNoValueLeavesAPlainListenerHealthy() {
        TestApp app = start(new Plain());

        app.execute(MIGRATION, "ALTER TABLE t RENAME COLUMN v TO w", "ALTER TABLE t DROP COLUMN w");
        assertThat(health(app)).isEqualTo("UP");
        assertThat(app.status("plain").reason()).contains("added, dropped or renamed columns");

        app.execute(
                database instanceof SqliteDatabase
                        ? "ALTER TABLE t RENAME TO t2"
                        : "ALTER TABLE t DROP COLUMN n, ADD COLUMN n INTEGER");
        assertThat(health(app)).isEqualTo("DEGRADED");
    }

    @Test
    void aMigrationThatAlsoRewritesValuesDegradesHealthThoughAHarmlessOneFollows() {
        TestApp app = start(new Plain());

        app.execute(MIGRATION);
        if (database instanceof SqliteDatabase) {
            app.execute(
                    "CREATE TABLE copy AS SELECT id, n * 100 AS n FROM t",
                    "DROP TABLE t",
                    "ALTER TABLE copy RENAME TO t");
        } else {
            app.execute("ALTER TABLE t DROP COLUMN v, "
                    + (database instanceof MysqlDatabase
                            ? "MODIFY n DECIMAL(5, 1)"
                            : "ALTER n TYPE INTEGER USING n * 100"));
        }
        app.execute("ALTER TABLE t RENAME COLUMN n TO m");

        assertThat(health(app)).isEqualTo("DEGRADED");
    }

    static class Refusing {
        volatile boolean refuses = true;

        @ChangeListener(tables = "t", durable = "refusing")
        void on(RowChange change) {
            Assert.state(!refuses, "refused");
        }
    }

    @Test
    void aWarningOutlastsFailuresRetriesAndPauses() {
        Refusing listener = new Refusing();
        TestApp app = start(listener, "observer.retry.initial-delay=1m", "observer.retry.max-delay=1m");

        app.execute(MIGRATION, "INSERT INTO t VALUES (2, 'b', 2)");
        app.awaitState("refusing", State.RETRYING, "a schema change");
        listener.refuses = false;
        app.consumers().retry("refusing");
        app.awaitDelivery();
        app.consumers().pause("refusing");
        app.consumers().resume("refusing");
        app.awaitState("refusing", State.ACTIVE, "a schema change");

        app.consumers().retry("refusing");
        eventually(() -> assertThat(app.status("refusing").reason()).isNull());
    }

    @Test
    void aMigrationOfATableThatIsStillEmptyIsNoAlarm() {
        database.execute("DROP TABLE t");
        TestApp app = start(new Plain());

        app.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", MIGRATION);
        app.awaitDelivery();

        assertThat(app.status("plain").reason()).isNull();
    }

    @Test
    void aRenameWithinAPatternIsSentUnderBothNames() {
        PerTable copy = new PerTable();
        loaded(copy).execute("ALTER TABLE t RENAME TO t2");

        copy.expect("STARTED t t2", "SNAPSHOT t2 {id=1, v=a}", "FINISHED t t2");
    }

    @Test
    void aGapLeavesTheBacklogOfOtherTablesEvenToAListenerThatIsSentAll() throws SQLException {
        database.execute("ALTER TABLE t ADD COLUMN secret TEXT");
        ClearsEverything copy = new ClearsEverything();
        TestApp app = loaded(copy, "observer.exclude-columns=t.secret");
        app.consumers().pause("copy");

        database.writeUnheard(app, "UPDATE t SET v = 'b'");
        app.execute("INSERT INTO u VALUES (1)", "DELETE FROM u");
        app.consumers().resume("copy");

        // Not every database can tell which table such a write was for.
        boolean whole = !app.events(ChangesMissed.class).get(0).tables().contains("u");
        copy.expect(
                Stream.of("INSERT u {id=1}", "DELETE u {id=1}", "STARTED t u", "SNAPSHOT t {id=1, v=b}", "FINISHED t u")
                        .skip(whole ? 0 : 2)
                        .toArray(String[]::new));
    }

    @Test
    void onlyADeadLetterThatWasOvertakenMakesItsTableStale() {
        PerTable copy = new PerTable();
        Plain plain = new Plain();
        TestApp app = loaded(copy, plain, "observer.retry.max-attempts=1");
        List.of(copy, plain).forEach(ear -> ear.failOn("odd"));
        app.execute("INSERT INTO t VALUES (2, 'odd')", "INSERT INTO t VALUES (3, 'odd')");
        app.awaitDelivery();
        List.of(copy, plain).forEach(ear -> ear.failOn(null));
        app.execute("DELETE FROM t WHERE id = 3");
        copy.expect("DELETE t {id=3, v=odd}");
        plain.expect("DELETE t {id=3, v=odd}");

        for (String name : List.of("copy", "plain")) {
            app.consumers().retry(name, app.consumers().deadLetters(name).get(0).id());
        }
        copy.expect("INSERT t {id=2, v=odd}");
        plain.expect("INSERT t {id=2, v=odd}");
        app.awaitDelivery();
        assertThat(copy.take()).isEmpty();
        assertThat(app.status("plain").reason()).isNull();

        List.of("copy", "plain").forEach(app.consumers()::retry);
        copy.expect(
                "INSERT t {id=3, v=odd}",
                "STARTED t",
                "SNAPSHOT t {id=1, v=a}",
                "SNAPSHOT t {id=2, v=odd}",
                "FINISHED t");
        app.awaitState("plain", State.ACTIVE, "a dead letter");
    }

    /** Notes each update that does not follow from what it holds. */
    static class Counters {
        final Map<String, Object> values = new ConcurrentHashMap<>();
        final List<String> faults = new CopyOnWriteArrayList<>();
        final AtomicInteger snapshots = new AtomicInteger();

        @ChangeListener(tables = "c, u", durable = "counters", snapshot = true)
        void on(RowChange change) {
            Object last =
                    values.put(change.table() + change.key(), change.after().get("n"));
            if (change.operation() == Operation.UPDATE
                    && !change.before().get("n").equals(last)) {
                faults.add(TestApp.text(change) + " after " + last);
            }
        }

        @ChangeListener(durable = "counters", perTable = true)
        void on(SnapshotSignal signal) {
            if (signal.kind() == SnapshotSignal.Kind.FINISHED) {
                snapshots.incrementAndGet();
            }
        }
    }

    @Test
    void oneTableIsSentExactlyBesideSeveralWriters() throws Exception {
        database.execute(
                "CREATE TABLE c (id INTEGER PRIMARY KEY, n INTEGER)", "INSERT INTO c VALUES (1, 0), (2, 0), (3, 0)");
        Counters counters = new Counters();
        TestApp app = start(counters, "test.record=false");
        app.awaitDelivery();

        Parallel.run(4, thread -> {
            for (int sent = 1; sent < 10; sent = counters.snapshots.get()) {
                if (thread > 0) {
                    app.jdbc().update("UPDATE c SET n = n + 1 WHERE id = ?", thread);
                } else {
                    int before = sent;
                    app.consumers().resnapshot("counters", "c");
                    eventually(() -> assertThat(counters.snapshots).hasValueGreaterThan(before));
                }
            }
        });
        app.awaitDelivery();

        assertThat(counters.faults).isEmpty();
        assertThat(counters.values.values())
                .map(Object::toString)
                .containsExactlyInAnyOrderElementsOf(app.jdbc().queryForList("SELECT n FROM c", String.class));
    }
}
