package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DurableConsumers;
import dev.observer.NonRetryableException;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.messaging.Envelope;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Durable listeners that are called several times at once. */
@OnDatabases
public class ParallelContract extends ContractTest {

    private static final String QUICK = "observer.retry.initial-delay=5ms";

    /** Records calls as they end. One whose text has a held value waits, and one with a refused value fails. */
    static class Probe {
        final List<String> done = new CopyOnWriteArrayList<>();
        final Set<String> held = ConcurrentHashMap.newKeySet();
        final Set<String> refused = ConcurrentHashMap.newKeySet();
        final AtomicInteger calls = new AtomicInteger();

        void handle(String text) {
            calls.incrementAndGet();
            TestApp.eventually(() -> assertThat(held).doesNotContain(text));
            if (refused.contains(text)) {
                throw new IllegalStateException("refused");
            }
            done.add(text);
        }

        void expect(String... texts) {
            TestApp.eventually(() -> assertThat(done).containsExactlyInAnyOrder(texts));
        }

        static String value(RowChange change) {
            return String.valueOf((change.after() != null ? change.after() : change.before()).get("v"));
        }
    }

    static class ByRow extends Probe {
        @ChangeListener(tables = "t", durable = "hook", concurrency = "${hook.threads: 4 }")
        void on(RowChange change) {
            handle(value(change));
        }

        @ChangeListener(tables = "t", durable = "hook")
        void on(SchemaChange change) {
            handle("ddl");
        }
    }

    @Test
    void onlyChangesOfTheSameKeyWaitAndDdlWaitsForAll() {
        ByRow hook = new ByRow();
        TestApp app = startWithTable(hook);
        hook.held.add("a1");
        app.execute(
                "INSERT INTO t VALUES (1, 'a1'), (2, 'b1')",
                "UPDATE t SET id = 3, v = 'moved' WHERE id = 1",
                "UPDATE t SET v = 'c2' WHERE id = 3",
                "UPDATE t SET v = 'b2' WHERE id = 2",
                "ALTER TABLE t ADD COLUMN w TEXT",
                "INSERT INTO t (id, v) VALUES (4, 'd1')");
        hook.expect("b1", "b2");
        hook.held.clear();
        app.awaitDelivery();
        assertThat(hook.done).containsExactly("b1", "b2", "a1", "moved", "c2", "ddl", "d1");
    }

    @Test
    void aFailingChangeHoldsItsKeyAndTheCursorUntilItIsSkipped() {
        ByRow first = new ByRow();
        first.refused.add("a1");
        try (TestApp app = startWithTable(first, QUICK)) {
            app.execute("INSERT INTO t VALUES (9, 'early')");
            app.awaitDelivery();
            app.execute(
                    "INSERT INTO t VALUES (1, 'a1')",
                    "UPDATE t SET v = 'a2' WHERE id = 1",
                    "INSERT INTO t VALUES (2, 'b1')");
            first.expect("early", "b1");
            app.awaitState("hook", DurableConsumers.State.RETRYING);
        }
        ByRow second = new ByRow();
        second.refused.add("a1");
        TestApp app = start(second, QUICK);
        second.expect("b1");
        TestApp.eventually(
                () -> assertThatNoException().isThrownBy(() -> app.consumers().skip("hook")));
        TestApp.eventually(() -> assertThat(second.done).contains("a2").doesNotContain("a1", "early"));
        app.awaitState("hook", DurableConsumers.State.ACTIVE);
        assertThat(app.consumers().deadLetters("hook")).hasSize(1);
    }

    @Test
    void skipParksOnlyTheChangeThatIsShownAsFailing() {
        ByRow hook = new ByRow();
        hook.refused.addAll(List.of("a1", "b1"));
        TestApp app = startWithTable(hook, QUICK);
        app.execute("INSERT INTO t VALUES (1, 'a1')", "INSERT INTO t VALUES (2, 'b1')");
        TestApp.eventually(() -> assertThat(hook.calls).hasValueGreaterThan(8));
        String reason = app.status("hook").reason();
        app.consumers().skip("hook");
        TestApp.eventually(() -> assertThat(app.consumers().deadLetters("hook")).isNotEmpty());
        RowChange parked =
                (RowChange) app.consumers().deadLetters("hook").get(0).events().get(0);
        assertThat(reason).contains(" at " + parked.position() + ",");
        hook.refused.clear();
        hook.expect("b1");
        assertThat(app.consumers().deadLetters("hook")).hasSize(1);
    }

    @Test
    void keysThatACollationFindsEqualKeepTheirOrder() {
        database.execute("CREATE TABLE t (id VARCHAR(20) PRIMARY KEY, v TEXT)");
        ByRow hook = new ByRow();
        TestApp app = start(hook);
        hook.held.add("a1");
        app.execute(
                "INSERT INTO t VALUES ('Zo\u00eb ', 'a1')",
                "DELETE FROM t",
                "INSERT INTO t VALUES ('zoe', 'a2'), ('bo', 'b1')");
        hook.expect("b1");
        hook.held.clear();
        app.awaitDelivery();
        assertThat(hook.done).containsExactly("b1", "a1", "a1", "a2");
    }

    static class ByValue extends Probe {
        @ChangeListener(
                tables = "t",
                durable = "hook",
                concurrency = "4",
                orderBy = "#change.after().get('v').substring(0, 1)")
        void on(RowChange change) {
            handle(value(change));
        }
    }

    @Test
    void ordersByAnExpressionAndAChangeThatItFailsOnWaitsForAll() {
        ByValue hook = new ByValue();
        TestApp app = startWithTable(hook);
        hook.held.add("a1");
        app.execute("INSERT INTO t VALUES (1, 'a1'), (2, 'a2'), (3, 'b1')", "DELETE FROM t WHERE id = 3");
        hook.expect("b1");
        hook.held.clear();
        app.awaitDelivery();
        assertThat(hook.done).containsExactly("b1", "a1", "a2", "b1");
    }

    record Note(String text) {}

    static class Mail extends Probe {
        @OutboxListener(durable = "mail", concurrency = "4")
        void on(Note note, Envelope envelope) {
            handle(envelope.key() + note.text());
        }

        @InboxListener(concurrency = "4")
        void accept(Note note) {
            handle(note.text());
        }
    }

    @Test
    void messagesKeepTheirOrderByKeyAndTheInboxRetriesEachOnce() {
        Mail mail = new Mail();
        TestApp app = startWithTable(mail, QUICK);
        app.awaitDelivery();
        mail.held.add("a1");
        Outbox outbox = app.bean(Outbox.class);
        outbox.publish("a", new Note("1"));
        outbox.publish("a", new Note("2"));
        outbox.publish("b", new Note("1"));
        mail.expect("b1");
        mail.held.clear();
        app.awaitDelivery();
        assertThat(mail.done).containsExactly("b1", "a1", "a2");

        mail.done.clear();
        mail.refused.add("m0");
        List<String> keys = IntStream.range(0, 20).mapToObj(i -> "m" + i).toList();
        keys.forEach(key -> app.bean(Inbox.class).accept(key, new Note(key)));
        mail.expect(keys.subList(1, 20).toArray(String[]::new));
        mail.refused.clear();
        mail.expect(keys.toArray(String[]::new));
    }

    static class Lists extends Probe {
        @ChangeListener(tables = "t", durable = "bulk")
        void on(List<RowChange> changes) {
            calls.incrementAndGet();
            List<String> values = changes.stream().map(Probe::value).toList();
            if (values.contains("v100")) {
                throw new NonRetryableException("refused");
            }
            done.addAll(values);
        }
    }

    @Test
    void findsTheRowThatAListFailsOnByHalving() {
        Lists bulk = new Lists();
        TestApp app = startWithTable(bulk);
        app.execute("INSERT INTO t SELECT i, " + database.concat("'v'", "i") + " FROM " + database.numbers(256));
        app.awaitDelivery();
        assertThat(bulk.done).hasSize(255).doesNotHaveDuplicates();
        assertThat(bulk.calls).hasValue(17);
    }

    static class Transactional {
        @ChangeListener(tables = "t", durable = "hook", concurrency = "2", transactional = true)
        void on(RowChange change) {}
    }

    static class OfSets {
        @ChangeListener(tables = "t", durable = "hook", concurrency = "2")
        void on(ChangeSet set) {}
    }

    @Test
    void refusesWhatCannotRunAtOnce() {
        assertThatThrownBy(() -> startWithTable(new Transactional())).hasStackTraceContaining("is transactional");
        assertThatThrownBy(() -> start(new OfSets())).hasStackTraceContaining("can take a ChangeSet");
        assertThatThrownBy(() -> start(new ByRow(), "hook.threads=many")).hasStackTraceContaining("a whole number");
    }
}
