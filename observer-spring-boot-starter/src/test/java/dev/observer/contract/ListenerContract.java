package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.Subscription;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** How listeners are called, on every database. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class ListenerContract extends ContractTest {

    private static final String TWO = "CREATE TABLE u (id INTEGER PRIMARY KEY, v TEXT, w TEXT)";

    static class Notes {

        final List<String> notes = new CopyOnWriteArrayList<>();

        List<String> notes() {
            return notes;
        }

        List<String> of(String listener) {
            return notes.stream()
                    .filter(note -> note.startsWith(listener))
                    .map(note -> note.substring(listener.length()).strip())
                    .toList();
        }
    }

    static class Signatures extends Notes {

        @ChangeListener(tables = "t")
        void all(DatabaseEvent event) {
            notes.add("all " + TestApp.text(event));
        }

        @ChangeListener(tables = "t")
        void set(ChangeSet set) {
            notes.add("set " + set.changes().size());
        }

        @ChangeListener(tables = "${watched}")
        private void nothing() {
            notes.add("nothing");
        }

        @ChangeListener
        void schema(SchemaChange change) {
            notes.add("schema " + change.table());
        }
    }

    @Test
    void callsEachSignatureAndObservesItsTables() {
        database.execute(TWO, "CREATE TABLE unwanted (id INTEGER)");
        TestApp app = startWithTable("observer.tables=u", "watched=t", Signatures.class);
        app.execute(
                "BEGIN",
                "INSERT INTO t (id) VALUES (1), (2)",
                "INSERT INTO u (id) VALUES (1)",
                "INSERT INTO unwanted VALUES (1)",
                "COMMIT",
                "ALTER TABLE t DROP COLUMN v",
                "ALTER TABLE u DROP COLUMN v");

        assertThat(app.events(RowChange.class)).map(RowChange::table).containsExactly("t", "t", "u");
        Signatures heard = app.bean(Signatures.class);
        assertThat(heard.of("all"))
                .containsExactly("INSERT t {id=1, v=null}", "INSERT t {id=2, v=null}", "COMMIT 2", "ALTERED t [id]");
        assertThat(heard.of("set")).containsExactly("2");
        assertThat(heard.of("nothing")).hasSize(2);
        assertThat(heard.of("schema")).containsExactly("t", "u");
    }

    static class Filters extends Notes {

        @ChangeListener(operations = Operation.DELETE)
        void deletes(RowChange change) {
            notes.add("deletes " + change.table());
        }

        @ChangeListener(tables = "u", columns = "W")
        void column(RowChange change) {
            notes.add("column " + change.operation());
        }

        @ChangeListener(tables = "*", excludeTables = "u")
        void others(RowChange change) {
            notes.add("others " + change.table());
        }

        @ChangeListener(condition = "#row.after()?.get('v') == 'x' and #root.event.table() == 'u' and table == 'u'")
        void condition(RowChange row) {
            notes.add("condition " + row.operation());
        }
    }

    @Test
    void appliesEachFilter() {
        database.execute(TWO);
        TestApp app = startWithTable(Filters.class);
        app.execute(
                "INSERT INTO t VALUES (1, 'x')",
                "INSERT INTO u VALUES (1, 'a', 'a')",
                "UPDATE u SET v = 'x'",
                "UPDATE u SET v = 'y', w = 'b'",
                "DELETE FROM u");
        app.awaitDelivery();

        Filters heard = app.bean(Filters.class);
        assertThat(heard.of("deletes")).containsExactly("u");
        assertThat(heard.of("column")).containsExactly("INSERT", "UPDATE", "DELETE");
        assertThat(heard.of("others")).containsExactly("t");
        assertThat(heard.of("condition")).containsExactly("UPDATE");
    }

    static class Batches extends Notes {

        final Gate gate = new Gate();

        @ChangeListener
        void on(List<RowChange> changes) {
            gate.pass();
            notes.add(changes.stream()
                    .map(change -> change.key().get("id"))
                    .toList()
                    .toString());
        }
    }

    @Test
    void batchesChangesAcrossTransactionsWithoutHoldingTheWriter() {
        TestApp app = startWithTable(Batches.class, "observer.delivery.max-batch-size=3");
        Batches batches = app.bean(Batches.class);
        closing(batches.gate);
        app.execute("INSERT INTO t (id) VALUES (1)");
        batches.gate.awaitArrival();
        IntStream.rangeClosed(2, 5).forEach(id -> app.execute("INSERT INTO t (id) VALUES (" + id + ")"));
        assertThat(app.observer().awaitDelivery(Duration.ofMillis(500))).isFalse();
        batches.gate.open();
        app.awaitDelivery();

        assertThat(batches.notes).containsExactly("[1]", "[2, 3, 4]", "[5]");
    }

    @Test
    void tellsANarrowListenerOfTheEndOfALargeTransaction() {
        database.execute(TWO);
        TestApp app = startWithTable("observer.delivery.max-batch-size=2");
        List<String> sets = new CopyOnWriteArrayList<>();
        app.observer().subscribe(event -> sets.add(TestApp.text(event)), "t");
        app.execute("BEGIN", "INSERT INTO t (id) VALUES (1)", "INSERT INTO u (id) VALUES (1), (2)", "COMMIT");
        app.awaitDelivery();

        assertThat(sets).containsExactly("INSERT t {id=1, v=null}", "PART 1", "COMMIT 0");
    }

    static class Rude {

        @EventListener
        @Order(1)
        void first(RowChange change) {
            Thread.currentThread().interrupt();
            throw new AssertionError("rude event listener");
        }

        @EventListener
        @Order(2)
        void second(RowChange change) throws InterruptedException {
            TimeUnit.NANOSECONDS.sleep(1);
        }

        @ChangeListener
        void third(RowChange change) throws IOException {
            throw new IOException("rude change listener");
        }
    }

    @Test
    void logsAListenerThatThrowsWithoutRowDataAndServesTheOthers(CapturedOutput output) {
        TestApp app = startWithTable(Rude.class);
        app.execute("INSERT INTO t VALUES (1, 'private')", "INSERT INTO t VALUES (2, 'private')");

        assertThat(app.heard()).hasSize(2);
        assertThat(output)
                .contains("rude event listener", "rude change listener")
                .doesNotContain("private", "InterruptedException");
    }

    static class Auditor {

        @Autowired
        JdbcTemplate jdbc;

        @Transactional
        @ChangeListener(tables = "t")
        void on(RowChange change) {
            Object id = change.key().get("id");
            jdbc.update(
                    "INSERT INTO u (id, v) VALUES (?, ?)",
                    id,
                    jdbc.queryForObject("SELECT v FROM t WHERE id = ?", String.class, id));
            if (change.after().get("v").equals("bad")) {
                throw new IllegalStateException("rolls the listener's own write back");
            }
        }
    }

    @Test
    void letsATransactionalListenerQueryAndWriteEvenWithAPoolOfOne() {
        database.execute(TWO);
        TestApp app = startWithTable(Auditor.class, "spring.datasource.hikari.maximum-pool-size=1");
        app.execute("INSERT INTO t VALUES (1, 'bad'), (2, 'good')");
        app.awaitDelivery();

        assertThat(app.heard())
                .containsExactly(
                        "INSERT t {id=1, v=bad}", "INSERT t {id=2, v=good}", "INSERT u {id=2, v=good, w=null}");
    }

    @Test
    void observesASubscribersTablesFromNowUntilItCloses() {
        TestApp app = startWithTable("observer.tables=");
        List<String> heard = new CopyOnWriteArrayList<>();
        app.execute("INSERT INTO t VALUES (1, 'before')");
        Subscription subscription = app.observer().subscribe(event -> heard.add(TestApp.text(event)), "t");
        app.execute("INSERT INTO t VALUES (2, 'during')");
        app.awaitDelivery();
        subscription.close();
        subscription.close();
        app.execute("INSERT INTO t VALUES (3, 'after')");

        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=during}");
        assertThat(heard).containsExactly("INSERT t {id=2, v=during}", "COMMIT 1");
    }

    @Test
    void sparesANewSubscriberTheBacklog() {
        TestApp app = startWithTable();
        Gate gate = closing(new Gate());
        app.observer().subscribe(event -> gate.pass());
        app.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, 'b')");
        List<String> heard = new CopyOnWriteArrayList<>();
        app.observer().subscribe(event -> heard.add(TestApp.text(event)));
        app.execute("INSERT INTO t VALUES (3, 'c')");
        gate.open();
        app.awaitDelivery();

        assertThat(heard).containsExactly("INSERT t {id=3, v=c}", "COMMIT 1");
    }

    @Test
    void refusesAListenerThatWouldWaitForItself(CapturedOutput output) {
        TestApp app = startWithTable();
        app.observer().subscribe(event -> app.observer().awaitDelivery(Duration.ofHours(1)));
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).hasSize(1);
        assertThat(output).contains("would wait for itself");
    }

    @Test
    void deliversWhatWasCommittedBeforeItShutsDownAndLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        TestApp app = startWithTable();
        app.observer().subscribe(event -> LockSupport.parkNanos(5_000_000));
        IntStream.range(0, 30).forEach(id -> app.execute("INSERT INTO t (id) VALUES (" + id + ")"));
        app.close();

        assertThat(app.eventsSoFar()).filteredOn(RowChange.class::isInstance).hasSize(30);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .noneMatch(thread -> thread.getName().startsWith("observer"));
    }

    @Test
    void deliversWhatWasCommittedWhileTheContextWasStopped() {
        TestApp app = startWithTable();
        app.context().stop();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.context().start();

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }
}
