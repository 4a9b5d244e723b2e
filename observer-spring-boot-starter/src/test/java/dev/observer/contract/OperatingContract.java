package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.DurableConsumers.DeadLetter;
import dev.observer.DurableConsumers.State;
import dev.observer.NonRetryableException;
import dev.observer.Operation;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What an operator can see and do, on every database. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class OperatingContract extends ContractTest {

    private static final String INFO = "logging.level.dev.observer.internal=info";

    static class Index extends Ear {
        volatile boolean refusing = true;

        @ChangeListener(tables = "t", durable = "index")
        void on(RowChange change) {
            if (refusing && "refused".equals(change.after().get("v"))) {
                throw new IllegalStateException(new NonRetryableException("422"));
            }
            hear(change);
        }
    }

    private static String health(TestApp app) {
        return app.bean(HealthIndicator.class).health(true).toString();
    }

    private static List<String> texts(List<DeadLetter> letters) {
        return letters.stream()
                .flatMap(letter -> letter.events().stream())
                .map(TestApp::text)
                .toList();
    }

    @AfterEach
    void quietenTheLog() {
        LoggingSystem.get(getClass().getClassLoader()).setLogLevel("dev.observer.internal", null);
    }

    @Test
    void anInstanceThatOnlyPublishesPausesAndSkipsForTheOneThatConsumes(CapturedOutput output) {
        Index excluded = new Index();
        Index index = new Index();
        TestApp operator = startWithTable(excluded, "observer.consumers.exclude=ind*,indx", INFO);
        assertThat(operator.status("index").instance()).isNull();
        TestApp worker = start(index, "observer.retry.initial-delay=1h");
        operator.execute("INSERT INTO t VALUES (1, 'a')");
        index.expect("INSERT t {id=1, v=a}");
        assertThat(operator.status("index").instance())
                .startsWith(ProcessHandle.current().pid() + "@");

        operator.consumers().pause("index");
        operator.execute("INSERT INTO t VALUES (2, 'bad'), (3, 'c')");
        worker.awaitDelivery();
        worker.close();
        start(index, "observer.retry.initial-delay=1h").awaitDelivery();
        assertThat(index.take()).isEmpty();
        operator.awaitState("index", State.PAUSED, "operator");
        assertThat(operator.status("index").age()).isPositive();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> operator.consumers().skip("index"))
                .withMessageContaining("not failing");

        index.failOn("v=bad");
        operator.consumers().resume("index");
        operator.awaitState("index", State.RETRYING, "INSERT on [" + database.defaultSchema() + ".t]");
        operator.consumers().skip("index");
        index.expect("INSERT t {id=3, v=c}");
        assertThat(texts(operator.consumers().deadLetters("index"))).containsExactly("INSERT t {id=2, v=bad}");
        eventually(() -> assertThat(operator.status("index")).satisfies(status -> {
            assertThat(status.state()).isEqualTo(State.ACTIVE);
            assertThat(status.age()).isZero();
            assertThat(status.position()).isEqualTo(operator.observer().currentPosition());
        }));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> operator.consumers().skip("index"))
                .withMessageContaining("not failing");
        assertThat(excluded.take()).isEmpty();
        assertThat(output)
                .contains(
                        "Observing [" + database.defaultSchema() + ".t]",
                        "has won the lease of durable consumer \"index\"",
                        "has given up the lease",
                        "\"index\" was paused",
                        "has \"indx\", which matches none");
    }

    @Test
    void deadLettersArePagedRetriedAndDiscardedSingly() {
        Index index = new Index();
        TestApp app = startWithTable(index);
        DurableConsumers consumers = app.consumers();
        Position start = app.observer().currentPosition();
        app.execute("INSERT INTO t VALUES (1, 'refused'), (2, 'refused'), (3, 'refused'), (4, 'd')");
        index.expect("INSERT t {id=4, v=d}");
        assertThat(app.observer().changesSince(start, 10, "t").events()).hasSize(4);

        List<DeadLetter> first = consumers.deadLetters("index", 0, 2);
        assertThat(texts(first)).containsExactly("INSERT t {id=1, v=refused}", "INSERT t {id=2, v=refused}");
        assertThat(texts(consumers.deadLetters("index", first.get(1).id(), 2)))
                .containsExactly("INSERT t {id=3, v=refused}");

        index.refusing = false;
        consumers.discard("index", first.get(0).id());
        consumers.retry("index", first.get(1).id());
        index.expect("INSERT t {id=2, v=refused}");
        eventually(
                () -> assertThat(texts(consumers.deadLetters("index"))).containsExactly("INSERT t {id=3, v=refused}"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> consumers.retry("index", first.get(0).id()))
                .withMessageContaining("no dead letter");
    }

    @Test
    void rewindsToATimeThatTheLogHasAndNeverForwards() {
        Index index = new Index();
        database.execute("CREATE TABLE other (id INTEGER PRIMARY KEY)");
        TestApp app = startWithTable(index);
        DurableConsumers consumers = app.consumers();
        app.execute("INSERT INTO t VALUES (1, 'a')");
        index.expect("INSERT t {id=1, v=a}");
        Instant second = after(index.events().get(0).occurredAt());
        app.execute("INSERT INTO t VALUES (2, 'b')");
        index.expect("INSERT t {id=2, v=b}");

        consumers.pause("index");
        app.execute("INSERT INTO other VALUES (1)");
        app.awaitDelivery();
        eventually(() -> assertThat(app.status("index").age())
                .as("another table's change")
                .isZero());
        consumers.rewind("index", second);
        assertThat(app.status("index").state()).isEqualTo(State.PAUSED);
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        consumers.rewind("index", after(index.events().get(1).occurredAt())))
                .withMessageContaining("would lose");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> consumers.rewind("index", Instant.EPOCH))
                .withMessageContaining("oldest time");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> consumers.rewind("index", Instant.now().plusSeconds(60)))
                .withMessageContaining("future");
        consumers.resume("index");
        index.expect("INSERT t {id=2, v=b}");
    }

    private static Instant after(Instant time) {
        Instant later = time.plusMillis(2);
        eventually(() -> assertThat(Instant.now()).isAfter(later.plusMillis(1)));
        return later;
    }

    static class Copy extends Ear {
        @ChangeListener(
                tables = {"t", "u"},
                durable = "copy",
                snapshot = true,
                perTable = true)
        void on(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                hear(event);
            }
        }
    }

    @Test
    void aSnapshotOfOneTableReplacesItsBacklogAndLeavesTheOthers() {
        database.execute("CREATE TABLE u (id INTEGER PRIMARY KEY)");
        Copy copy = new Copy();
        TestApp app = startWithTable(copy);
        copy.expect("STARTED t u", "FINISHED t u");
        app.awaitDelivery();
        app.consumers().pause("copy");
        app.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO u VALUES (1)", "UPDATE t SET v = 'b'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.consumers().resnapshot("copy", "v"))
                .withMessageContaining("has no table \"v\"");

        app.consumers().resnapshot("copy", "t");
        app.consumers().resume("copy");
        copy.expect("INSERT u {id=1}", "STARTED t", "SNAPSHOT t {id=1, v=b}", "FINISHED t");
        app.awaitDelivery();

        app.consumers().retry("copy");
        app.execute("DELETE FROM t");
        copy.expect("DELETE t {id=1, v=b}");
    }

    /** Follows one counter in each table, and notes a value that does not follow from the last. */
    static class Counters {
        final Map<String, Integer> values = new ConcurrentHashMap<>();
        final List<String> faults = new CopyOnWriteArrayList<>();
        final AtomicInteger snapshots = new AtomicInteger();

        @ChangeListener(
                tables = {"a", "b"},
                durable = "counters",
                snapshot = true)
        void on(RowChange change) {
            Integer last = values.put(change.table(), change.after().get("n", Integer.class));
            if (change.operation() == Operation.SNAPSHOT) {
                snapshots.incrementAndGet();
            } else if (!change.before().get("n", Integer.class).equals(last)) {
                faults.add(TestApp.text(change) + " after " + last);
            }
        }
    }

    @Test
    void aSnapshotOfOneTableIsExactBesideAWriter() throws Exception {
        database.execute(
                "CREATE TABLE a (n INTEGER)",
                "CREATE TABLE b (n INTEGER)",
                "INSERT INTO a VALUES (0)",
                "INSERT INTO b VALUES (0)");
        Counters counters = new Counters();
        TestApp app = start(counters, "test.record=false");
        app.awaitDelivery();
        AtomicInteger written = new AtomicInteger();
        Parallel.run(2, thread -> {
            while (thread == 0 && counters.snapshots.get() < 10 && counters.faults.isEmpty()) {
                app.transaction()
                        .executeWithoutResult(
                                status -> app.jdbc().batchUpdate("UPDATE a SET n = n + 1", "UPDATE b SET n = n + 1"));
                written.incrementAndGet();
            }
            while (thread == 1 && counters.snapshots.get() < 10) {
                int before = counters.snapshots.get();
                app.consumers().resnapshot("counters", "a");
                eventually(() -> assertThat(counters.snapshots).hasValueGreaterThan(before));
            }
        });
        app.awaitDelivery();
        assertThat(counters.faults).isEmpty();
        assertThat(counters.values).containsOnly(Map.entry("a", written.get()), Map.entry("b", written.get()));
    }

    static class Hung {
        final Gate live = new Gate();
        final Gate durable = new Gate();

        @ChangeListener(tables = "t")
        void hangLive(RowChange change) {
            live.pass();
        }

        @ChangeListener(tables = "t", durable = "hung", transactional = true)
        void hangDurably(RowChange change) {
            durable.pass();
        }
    }

    @Test
    void aHungCallAndAConsumerThatNobodyRunsAreReported(CapturedOutput output) {
        String impatient = "observer.consumers.stalled-after=200ms";
        Hung hung = new Hung();
        TestApp worker = startWithTable(hung, impatient);
        TestApp other = start(impatient, new Index(), "observer.consumers.exclude=index");
        closing(hung.live);
        closing(hung.durable);
        assertThat(other.status("hung").stalled()).isFalse();
        worker.execute("INSERT INTO t VALUES (1, 'a')");

        eventually(() -> assertThat(other.status("hung").stalled()).isTrue());
        assertThat(health(worker)).contains("DEGRADED", "stalled=[OperatingContract.Hung.hangLive]");
        other.awaitState("hung", State.ACTIVE, "waits for live listener OperatingContract.Hung.hangLive");
        hung.live.open();
        eventually(() -> assertThat(output.getAll())
                .containsOnlyOnce("A call of listener OperatingContract.Hung.hangLive has lasted")
                .containsOnlyOnce("A call of durable consumer \"hung\" has lasted")
                .contains("Hung.hangDurably("));
        eventually(() -> assertThat(other.status("hung").stalled()).isTrue());
        hung.durable.open();
        eventually(() -> assertThat(other.status("hung").stalled()).isFalse());

        worker.close();
        eventually(() -> assertThat(output).contains("DurableConsumers.remove(\"hung\")"));
        assertThat(output).doesNotContain("DurableConsumers.remove(\"index\")");
        assertThat(other.status("hung").instance()).isNull();
        assertThat(health(other)).contains("DEGRADED");
        other.consumers().remove("hung");
        other.consumers().remove("index");
        assertThat(health(other)).startsWith("UP");
    }

    record Job(int number) {}

    static class Worker {
        final List<Integer> calls = new CopyOnWriteArrayList<>();
        final Gate halfway = new Gate();
        volatile boolean broken = true;

        @InboxListener
        void on(Job job) {
            calls.add(job.number());
            if (job.number() == 60) {
                halfway.pass();
            }
            if (broken && job.number() < 2) {
                throw new IllegalStateException("not yet");
            }
        }
    }

    @Test
    void theInboxRetriesUnderABacklogAndItsFailedMessagesAreDeadLetters() {
        Worker worker = new Worker();
        TestApp app = startWithTable(worker, "observer.retry.initial-delay=1ms", "observer.retry.max-delay=300ms");
        closing(worker.halfway);
        Inbox inbox = app.bean(Inbox.class);
        DurableConsumers consumers = app.consumers();
        app.transaction()
                .executeWithoutResult(
                        status -> IntStream.range(0, 70).forEach(i -> inbox.accept("job-" + i, new Job(i))));

        worker.halfway.awaitArrival();
        assertThat(Collections.frequency(worker.calls, 0)).isGreaterThan(1);
        assertThat(app.status("inbox").lag()).isEqualTo(12);
        assertThat(app.status("inbox").age()).isPositive();
        app.awaitState("inbox", State.RETRYING, "2 of its messages");
        worker.halfway.open();
        eventually(() -> assertThat(app.status("inbox").lag()).isEqualTo(2));

        consumers.skip("inbox");
        List<DeadLetter> letters = consumers.deadLetters("inbox");
        assertThat(letters)
                .map(letter -> ((RowChange) letter.events().get(0)).key().get("key"))
                .containsExactly("job-0", "job-1");
        assertThat(app.status("inbox").state()).isEqualTo(State.ACTIVE);
        assertThat(app.status("inbox").deadLetters()).isEqualTo(2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> consumers.rewind("inbox", Instant.now()))
                .withMessageContaining("cannot be rewound");

        worker.broken = false;
        consumers.retry("inbox", letters.get(0).id());
        consumers.discard("inbox", letters.get(1).id());
        eventually(
                () -> assertThat(inbox.find("job-0")).map(Inbox.Receipt::state).contains(Inbox.State.COMPLETED));
        assertThat(inbox.find("job-1")).isEmpty();
        assertThat(health(app)).startsWith("UP");
    }

    @Test
    void aRowListenerRunsInASpanOfTheWritersTrace() {
        brave.Tracing tracing = closing(brave.Tracing.newBuilder().build());
        Tracer tracer = new BraveTracer(tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
        Traced traced = new Traced(tracer, new CopyOnWriteArrayList<>());
        TestApp app = startWithTable(traced, tracer, new BravePropagator(tracing), "observer.tracing.enabled=true");
        Span span = tracer.nextSpan().start();
        try (Tracer.SpanInScope ignored = tracer.withSpan(span)) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
        }
        app.execute("INSERT INTO t VALUES (2, 'b')");
        app.awaitDelivery();
        String child = " " + span.context().traceId() + " " + span.context().spanId() + " {}";
        assertThat(traced.calls()).containsExactlyInAnyOrder("live" + child, "durable" + child, "live", "durable");
    }

    record Traced(Tracer tracer, List<String> calls) {
        @ChangeListener(tables = "t")
        void live(RowChange change) {
            note("live", change);
        }

        @ChangeListener(tables = "t", durable = "traced")
        void durable(RowChange change) {
            note("durable", change);
        }

        private void note(String kind, RowChange change) {
            Span span = tracer.currentSpan();
            calls.add(
                    span == null
                            ? kind
                            : kind + " " + span.context().traceId() + " "
                                    + span.context().parentId() + " " + change.context());
        }
    }
}
