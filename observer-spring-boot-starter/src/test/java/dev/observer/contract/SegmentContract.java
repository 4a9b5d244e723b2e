package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Jvm;
import dev.observer.support.Mirror;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import dev.observer.support.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** A durable snapshot is read in segments, is exact under writes, and goes on where it was stopped. */
@OnDatabases
class SegmentContract extends ContractTest {

    /** With it a segment is one batch. */
    private static final String SMALLEST = "observer.delivery.buffer-size=1B";

    private static final String PAIRS = "observer.delivery.max-batch-size=2";

    /** Hears events, and does something after each row of a snapshot. */
    abstract static class Reader {
        final List<DatabaseEvent> events = new CopyOnWriteArrayList<>();
        final AtomicInteger rows = new AtomicInteger();
        volatile IntConsumer afterRow = number -> {};

        @Autowired
        ObjectProvider<DurableConsumers> consumers;

        @Autowired
        JdbcTemplate jdbc;

        void hear(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                events.add(event);
            }
            if (event instanceof RowChange change && change.operation() == Operation.SNAPSHOT) {
                afterRow.accept(rows.incrementAndGet());
            }
        }

        void at(int row, Runnable action) {
            afterRow = number -> {
                if (number == row) {
                    action.run();
                }
            };
        }

        void pause() {
            consumers.getObject().pause("copy");
        }

        List<String> heard() {
            return events.stream().map(TestApp::text).toList();
        }

        List<String> signals() {
            return events.stream()
                    .filter(SnapshotSignal.class::isInstance)
                    .map(TestApp::text)
                    .toList();
        }

        /** What it has been sent since it last cleared its copy. */
        Mirror mirror() {
            Mirror mirror = new Mirror();
            for (DatabaseEvent event : events) {
                if (event instanceof SnapshotSignal signal && signal.kind() == SnapshotSignal.Kind.STARTED) {
                    mirror = new Mirror();
                }
                mirror.apply(event);
            }
            return mirror;
        }
    }

    /** A reader outlives its instances, so each gives it its beans. */
    record Wiring(Reader reader, ApplicationContext context) {
        Wiring {
            context.getAutowireCapableBeanFactory().autowireBean(reader);
        }
    }

    static class Copy extends Reader {
        @ChangeListener(tables = "${copied:t}", durable = "copy", snapshot = true)
        void on(DatabaseEvent event) {
            hear(event);
        }
    }

    static class ParallelCopy extends Reader {
        @ChangeListener(tables = "t", durable = "copy", snapshot = true, concurrency = "4")
        void on(RowChange change) {
            hear(change);
        }
    }

    /** Its table has no key, so a row that came twice would show. */
    static class Ledger extends Reader {
        @ChangeListener(tables = "t", durable = "copy", snapshot = true, transactional = true)
        void on(RowChange change) {
            jdbc.update(
                    "INSERT INTO ledger VALUES (?, ?)",
                    change.operation().name(),
                    change.key().get("id"));
            hear(change);
        }
    }

    record Mail(int number) {}

    static class Mailer extends Reader {
        final List<Integer> sent = new CopyOnWriteArrayList<>();

        @OutboxListener(durable = "copy")
        void on(Mail mail) {
            sent.add(mail.number());
            afterRow.accept(rows.incrementAndGet());
        }
    }

    record Publisher(Outbox outbox) {}

    private void createTable(String name, String key, int rows) {
        database.execute(
                "CREATE TABLE " + name + " (id INTEGER NOT NULL " + key + ", n INTEGER NOT NULL)",
                "INSERT INTO " + name + " SELECT 10 * i, i FROM " + database.numbers(rows));
    }

    /** Starts an instance, lets the listener pause itself after so many rows in all, and stops the instance. */
    private void runUpTo(int row, Reader reader, Object... settings) {
        reader.at(row, reader::pause);
        try (TestApp app = resume(reader, settings)) {
            eventually(() -> assertThat(reader.rows).hasValueGreaterThanOrEqualTo(row));
            app.awaitState("copy", DurableConsumers.State.PAUSED);
        }
    }

    private TestApp resume(Reader reader, Object... settings) {
        List<Object> all = new ArrayList<>(List.of(settings));
        all.addAll(List.of(reader, Wiring.class, SMALLEST, "test.record=false"));
        boolean paused = reader.rows.get() > 0;
        TestApp app = start(all.toArray());
        if (paused) {
            app.consumers().resume("copy");
        }
        return app;
    }

    @Test
    void changesReachOnlyTheRowsThatHaveBeenSent() {
        createTable("t", "PRIMARY KEY", 6);
        Copy copy = new Copy();
        runUpTo(3, copy, "observer.delivery.max-batch-size=3");
        TestApp writer = start("observer.tables=t", "management.endpoints.web.exposure.include=observer");
        DurableConsumers.Status status = writer.status("copy");
        assertThat(status.position()).isNull();
        assertThat(status.snapshot().table()).isEqualTo("t");
        assertThat(status.snapshot().rowsSent()).isEqualTo(3);
        assertThat(status.snapshot().rowsEstimated()).isGreaterThan(3);
        assertThat(writer.bean(ObserverEndpoint.class).observer().toString())
                .contains("snapshot={table=t, rowsSent=3, rowsEstimated=");

        writer.execute(
                "UPDATE t SET n = 0 WHERE id = 30",
                "UPDATE t SET n = 0 WHERE id = 40",
                "UPDATE t SET id = 70 WHERE id = 10",
                "UPDATE t SET id = 5 WHERE id = 50",
                "DELETE FROM t WHERE id = 60");
        copy.events.clear();
        resume(copy, PAIRS).awaitDelivery();

        assertThat(copy.heard())
                .containsExactly(
                        "UPDATE t {id=30, n=3} {id=30, n=0}",
                        "DELETE t {id=10, n=1}",
                        "INSERT t {id=5, n=5}",
                        "SNAPSHOT t {id=40, n=0}",
                        "SNAPSHOT t {id=70, n=1}",
                        "FINISHED t");
        eventually(() -> assertThat(writer.status("copy").snapshot()).isNull());
    }

    @Test
    void staysExactAmidWritersAndRestarts() throws Exception {
        Words words = new Words(300);

        Object[] settings = {"copied=words", "observer.delivery.max-batch-size=20"};
        TestApp writer = start("test.record=false");
        words.create(writer, database);
        Copy copy = new Copy();
        AtomicBoolean done = new AtomicBoolean();
        TestApp[] last = new TestApp[1];
        Parallel.run(4, thread -> {
            if (thread > 0) {
                for (Random random = new Random(20270102 + thread); !done.get(); LockSupport.parkNanos(4_000_000)) {
                    words.write(writer, random);
                }
                return;
            }
            try {
                runUpTo(50, copy, settings);
                runUpTo(130, copy, settings);
                last[0] = resume(copy, settings);
                eventually(() -> assertThat(copy.signals()).contains("FINISHED words"));
            } finally {
                done.set(true);
            }
        });
        last[0].awaitDelivery();

        assertThat(copy.signals()).containsExactly("STARTED words", "FINISHED words");
        copy.mirror().assertEquals(database.jdbc(), "words");
    }

    /** Every row is updated after each segment, so every key is compared with every other last key. */
    @Test
    void keysAreComparedAsTheirDatabaseDoes() {
        Map<String, String> keys = database.sampleKeys();
        List<String> tables = new ArrayList<>();
        keys.forEach((type, values) -> {
            String table = "k" + tables.size();
            tables.add(table);
            List<String> each = List.of(values.split("; "));
            database.execute(
                    "CREATE TABLE " + table + " (tag INTEGER, n INTEGER, k " + type + ", PRIMARY KEY (k))",
                    IntStream.range(0, each.size())
                            .mapToObj(tag -> "(" + tag + ", 0, " + each.get(tag) + ")")
                            .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
        });
        Copy copy = new Copy();
        copy.afterRow = number -> copy.jdbc.update(
                "UPDATE " + ((RowChange) copy.events.get(copy.events.size() - 1)).table() + " SET n = n + 1");

        TestApp app = resume(copy, "copied=k*", "observer.delivery.max-batch-size=1");
        eventually(() -> assertThat(copy.signals()).as("%s", app.status("copy")).hasSize(2));
        app.awaitDelivery();

        Map<String, Integer> counts = new HashMap<>();
        for (DatabaseEvent event : copy.events) {
            if (event instanceof RowChange change) {
                Row after = change.after();
                assertThat(counts.put(change.table() + "." + after.get("tag"), after.get("n", Integer.class)))
                        .as(TestApp.text(change))
                        .isEqualTo(
                                change.before() == null ? null : change.before().get("n", Integer.class));
            }
        }
        List<String> values = List.copyOf(keys.values());
        for (int i = 0; i < tables.size(); i++) {
            int rows = values.get(i).split("; ").length;
            String table = tables.get(i);
            assertThat(IntStream.range(0, rows).mapToObj(tag -> counts.get(table + "." + tag)))
                    .as(values.get(i))
                    .containsOnly(rows);
            assertThat(copy.heard())
                    .as("%s is read in segments", values.get(i))
                    .anyMatch(line -> line.startsWith("SNAPSHOT " + table + " ") && !line.contains("n=0"));
        }
    }

    @Test
    void aRowThatAFailedCallMayHaveKeptIsDeleted() {
        createTable("t", "PRIMARY KEY", 4);
        Copy copy = new Copy();
        copy.afterRow = number -> assertThat(number).isLessThan(3);
        try (TestApp app = resume(copy, PAIRS)) {
            app.awaitState("copy", DurableConsumers.State.RETRYING);
            app.execute("DELETE FROM t WHERE id = 30", "UPDATE t SET n = 0 WHERE id = 40");
        }

        Copy next = new Copy();
        resume(next, PAIRS).awaitDelivery();

        assertThat(next.heard()).containsExactly("DELETE t {id=30, n=3}", "SNAPSHOT t {id=40, n=0}", "FINISHED t");
    }

    @Test
    void aTransactionalListenerHasEachRowOnce() {
        createTable("t", "PRIMARY KEY", 6);
        database.execute("CREATE TABLE ledger (operation VARCHAR(10), id INTEGER)");
        Ledger failing = new Ledger();
        failing.afterRow = number -> assertThat(TestApp.text(failing.events.get(failing.events.size() - 1)))
                .doesNotContain("id=40");
        try (TestApp app = resume(failing, PAIRS)) {
            app.awaitState("copy", DurableConsumers.State.RETRYING);
            app.execute("DELETE FROM t WHERE id IN (10, 40)");
        }

        resume(new Ledger(), PAIRS).awaitDelivery();

        assertThat(database.jdbc()
                        .query("SELECT * FROM ledger", (row, number) -> row.getString(1) + " " + row.getInt(2)))
                .containsExactlyInAnyOrder(
                        "SNAPSHOT 10", "SNAPSHOT 20", "SNAPSHOT 30", "DELETE 10", "SNAPSHOT 50", "SNAPSHOT 60");
    }

    @Test
    void aParallelListenerGoesOn() {
        createTable("t", "PRIMARY KEY", 200);
        ParallelCopy copy = new ParallelCopy();
        runUpTo(70, copy, "observer.delivery.max-batch-size=50");
        assertThat(copy.rows).hasValueLessThan(200);

        resume(copy, "observer.delivery.max-batch-size=50").awaitDelivery();

        copy.mirror().assertEquals(database.jdbc(), "t");
    }

    static class EvenRows extends Reader {
        @ChangeListener(
                tables = "t",
                durable = "copy",
                snapshot = true,
                condition = "#change.key().get('id') % 20 == 0")
        void on(RowChange change) {
            hear(change);
        }
    }

    @Test
    void rowsThatAFilterPassesOverMoveTheSnapshotOnToo() {
        createTable("t", "PRIMARY KEY", 7);
        EvenRows copy = new EvenRows();
        runUpTo(1, copy, "observer.delivery.max-batch-size=1");
        start("observer.tables=t").execute("UPDATE t SET n = 0");

        resume(copy, "observer.delivery.max-batch-size=1").awaitDelivery();

        assertThat(copy.heard())
                .containsExactly(
                        "SNAPSHOT t {id=20, n=2}",
                        "UPDATE t {id=20, n=2} {id=20, n=0}",
                        "SNAPSHOT t {id=40, n=0}",
                        "SNAPSHOT t {id=60, n=0}");
    }

    @Test
    void aTableWhoseKeyIsExcludedStartsAgainAndShowsItNowhere() {
        createTable("t", "PRIMARY KEY", 5);
        Copy copy = new Copy();
        runUpTo(3, copy, PAIRS, "observer.exclude-columns=t.id");
        assertThat(copy.heard()).noneMatch(event -> event.contains("id="));
        copy.events.clear();

        resume(copy, PAIRS, "observer.exclude-columns=t.id").awaitDelivery();

        assertThat(copy.signals()).containsExactly("STARTED t", "FINISHED t");
        assertThat(copy.heard())
                .filteredOn(event -> event.startsWith("SNAPSHOT"))
                .containsExactlyInAnyOrder(
                        "SNAPSHOT t {n=1}",
                        "SNAPSHOT t {n=2}",
                        "SNAPSHOT t {n=3}",
                        "SNAPSHOT t {n=4}",
                        "SNAPSHOT t {n=5}");
    }

    @Test
    void aTableWithoutAKeyStartsAgain() {
        createTable("t", "", 5);
        Copy copy = new Copy();
        runUpTo(3, copy, PAIRS);

        resume(copy, PAIRS).awaitDelivery();

        assertThat(copy.signals()).containsExactly("STARTED t", "STARTED t", "FINISHED t");
        copy.mirror().assertEquals(database.jdbc(), "t");
    }

    @Test
    void laterTablesGetNoChangesUntilTheyBegin() {
        List.of("t1", "t2", "t3").forEach(table -> createTable(table, table.equals("t3") ? "" : "PRIMARY KEY", 4));
        Copy copy = new Copy();
        copy.at(5, () -> {
            List.of("t1", "t2", "t3").forEach(table -> copy.jdbc.update("UPDATE " + table + " SET n = n + 1"));
            copy.jdbc.execute("ALTER TABLE t2 ADD COLUMN extra INTEGER");
            copy.jdbc.execute(backend.name().startsWith("SQLITE") ? "DELETE FROM t2" : "TRUNCATE TABLE t2");
            copy.jdbc.update("INSERT INTO t2 VALUES (1, 1, 1), (99, 1, 1)");
        });

        resume(copy, PAIRS, "copied=t*");
        eventually(() -> assertThat(copy.signals()).last().asString().startsWith("FINISHED"));

        List.of("t1", "t2", "t3").forEach(table -> copy.mirror().assertEquals(database.jdbc(), table));
        assertThat(copy.heard()).noneMatch(line -> line.startsWith("UPDATE t3"));
    }

    @Test
    void aNewKeyStartsTheTableAgain() {
        createTable("t", "PRIMARY KEY", 6);
        Copy copy = new Copy();
        copy.at(3, () -> {
            copy.jdbc.execute("ALTER TABLE t RENAME COLUMN id TO code");
            copy.jdbc.update("UPDATE t SET n = n + 1");
        });

        resume(copy, PAIRS).awaitDelivery();

        assertThat(copy.signals()).containsExactly("STARTED t", "STARTED t", "FINISHED t");
        copy.mirror().assertEquals(database.jdbc(), "t");
    }

    @Test
    @Tag("slow")
    void theReasonNamesAFolderThatCannotBeWritten(@TempDir Path folder) throws Exception {
        createTable("t", "PRIMARY KEY", 1);
        List<String> options = List.of("-Djava.io.tmpdir=" + folder.resolve("absent"), "-Dorg.sqlite.tmpdir=" + folder);
        closing(new Jvm(options, WithoutAFolder.class, database.url())).assertSucceeds();
    }

    /** The JVM whose folder for temporary files does not exist at first. */
    public static class WithoutAFolder {
        public static void main(String[] arguments) throws IOException {
            Path folder = Path.of(System.getProperty("java.io.tmpdir"));
            Copy copy = new Copy();
            try (TestApp app = new TestApp(arguments[0], copy, "observer.retry.initial-delay=50ms")) {
                app.awaitState("copy", DurableConsumers.State.RETRYING, "temporary file in " + folder);
                Files.createDirectory(folder);
                eventually(() -> assertThat(copy.signals()).containsExactly("STARTED t", "FINISHED t"));
            }
        }
    }

    @Test
    void aNewOutboxListenerGoesOnAmidTheKeptMessages() {
        try (TestApp app = start(Publisher.class)) {
            app.transaction()
                    .executeWithoutResult(status -> IntStream.range(0, 7)
                            .forEach(number -> app.bean(Outbox.class).publish(new Mail(number))));
        }
        Mailer mailer = new Mailer();
        runUpTo(3, mailer, PAIRS);

        resume(mailer, PAIRS).awaitDelivery();

        assertThat(mailer.sent).containsExactly(0, 1, 2, 3, 4, 5, 6);
    }
}
