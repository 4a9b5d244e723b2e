package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.observer.DurableConsumers;
import dev.observer.messaging.Envelope;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.MessageType;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.TestApp;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The outbox, latest values and the inbox on every database. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class MessagingContract extends ContractTest {
    private static final String QUICK = "observer.retry.initial-delay=10ms";
    private static final AtomicInteger GADGETS = new AtomicInteger();

    @MessageType("note")
    public record Note(String text) {}

    sealed interface State {}

    record Here(int version) implements State {}

    record Gone() implements State {}

    /** No listener declares it. */
    static class Gadget {
        Gadget() {
            GADGETS.incrementAndGet();
        }
    }

    static class Heard {
        final List<String> texts = new CopyOnWriteArrayList<>();
        final List<Envelope> envelopes = new CopyOnWriteArrayList<>();
        volatile String poison = "";

        void hear(Note note, Envelope envelope) {
            if (note.text().equals(poison)) {
                throw new IllegalStateException("cannot take it");
            }
            texts.add(note.text());
            envelopes.add(envelope);
        }

        void expect(String... expected) {
            TestApp.eventually(() -> assertThat(texts).containsExactly(expected));
        }
    }

    static class Live extends Heard {
        @OutboxListener
        void on(Note note, Envelope envelope) {
            hear(note, envelope);
        }
    }

    static class Mail extends Heard {
        @OutboxListener(durable = "mail", after = "${test.after:}")
        void on(Note note, Envelope envelope) {
            hear(note, envelope);
        }
    }

    static class Handler extends Heard {
        JdbcTemplate jdbc;

        @InboxListener
        void on(Note note, Envelope envelope) {
            if (jdbc != null) {
                jdbc.update("INSERT INTO t VALUES (?, ?)", Integer.valueOf(envelope.key()), note.text());
            }
            hear(note, envelope);
        }
    }

    private static void publish(TestApp app, String... texts) {
        Arrays.stream(texts).map(Note::new).forEach(app.bean(Outbox.class)::publish);
    }

    @Test
    void aRollbackOrASavepointUndoesAMessageAndRowListenersHearNone() {
        Live live = new Live();
        database.execute("CREATE TABLE posts (body TEXT)");
        TestApp app = startWithTable(
                live, "observer.tables=*.*", "observer.keys-only=*", "observer.exclude-columns=*.*.body");
        app.transaction().executeWithoutResult(status -> {
            publish(app, "kept");
            Object savepoint = status.createSavepoint();
            publish(app, "undone");
            status.rollbackToSavepoint(savepoint);
            publish(app, "kept too");
        });
        app.transaction().executeWithoutResult(status -> {
            publish(app, "rolled back");
            status.setRollbackOnly();
        });
        assertThat(app.heard()).isEmpty();
        assertThat(live.texts).containsExactly("kept", "kept too");
    }

    @Test
    void worksInADatabaseWithNoTableOnAPoolOfOneThatDoesNotAutoCommit() {
        Live live = new Live();
        Mail mail = new Mail();
        publish(
                start(
                        live,
                        mail,
                        "observer.tables=",
                        "spring.datasource.hikari.maximum-pool-size=1",
                        "spring.datasource.hikari.auto-commit=false"),
                "first");
        live.expect("first");
        mail.expect("first");
    }

    @Test
    void everyInstanceHearsItAndOneRunsTheDurableListener() {
        List<Live> live = List.of(new Live(), new Live());
        List<Mail> mail = List.of(new Mail(), new Mail());
        TestApp one = startWithTable(live.get(0), mail.get(0));
        TestApp two = start(live.get(1), mail.get(1));
        publish(two, "a");
        publish(one, "b");
        live.forEach(each -> each.expect("a", "b"));
        mail.get(0).expect("a", "b");
        one.close();
        publish(two, "c");
        mail.get(1).expect("c");
    }

    @Test
    void aNewDurableNameStartsAtTheOldestMessageOrAfterAPosition() {
        Live live = new Live();
        try (TestApp app = startWithTable(live)) {
            publish(app, "a", "b", "c");
        }
        Mail fromOldest = new Mail();
        try (TestApp app = start(fromOldest)) {
            fromOldest.expect("a", "b", "c");
            assertThat(fromOldest.envelopes)
                    .extracting(Envelope::id)
                    .isEqualTo(live.envelopes.stream().map(Envelope::id).toList());
            app.consumers().remove("mail");
        }
        Mail fromPosition = new Mail();
        start(fromPosition, "test.after=" + live.envelopes.get(0).position());
        fromPosition.expect("b", "c");
    }

    @Test
    void handledMessagesArePrunedAndUnhandledOnesOutliveTheLog() {
        String[] shortLog = {"observer.log.retention=100ms", "observer.log.max-age=200ms"};
        startWithTable(new Mail(), shortLog[0], shortLog[1]).close();
        try (TestApp publisher = start((Object[]) shortLog)) {
            publish(publisher, "a", "b");
            await().during(Duration.ofSeconds(1)).until(() -> count("outbox") == 2);
        }
        Mail mail = new Mail();
        start(mail, shortLog[0], shortLog[1]);
        mail.expect("a", "b");
        TestApp.eventually(() -> assertThat(count("outbox")).isZero());
    }

    @Test
    void aLargeMessageArrivesAndOnePastTheLimitIsRefused() {
        Mail mail = new Mail();
        TestApp app = startWithTable(mail);
        String large = "x".repeat(5 << 20);
        app.transaction().executeWithoutResult(status -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> publish(app, large + large))
                    .withMessageContaining("observer.messaging.max-size allows 8388608");
            publish(app, large);
        });
        app.awaitDelivery();
        assertThat(mail.texts).singleElement().matches(large::equals);
    }

    @Test
    void theTraceTravelsWithIt() {
        brave.Tracing tracing = closing(brave.Tracing.newBuilder().build());
        Tracer tracer = new BraveTracer(tracing.tracer(), new BraveCurrentTraceContext(tracing.currentTraceContext()));
        Live traced = new Live() {
            @Override
            void hear(Note note, Envelope envelope) {
                texts.add(tracer.currentSpan().context().traceId());
            }
        };
        TestApp app = startWithTable(traced, tracer, new BravePropagator(tracing));
        Span span = tracer.nextSpan().start();
        try (Tracer.SpanInScope ignored = tracer.withSpan(span)) {
            publish(app, "a");
        }
        traced.expect(span.context().traceId());
    }

    static class Presence {
        final Gate gate = new Gate();
        final List<State> states = new CopyOnWriteArrayList<>();

        @OutboxListener
        void on(State state) {
            states.add(state);
            gate.pass();
        }
    }

    @Test
    void aBurstOfLatestValuesCollapsesAndALateStarterCanReadIt() {
        Presence presence = new Presence();
        TestApp listener = startWithTable(presence);
        closing(presence.gate);
        Outbox outbox = start().bean(Outbox.class);
        outbox.publishLatest("ann", new Here(0));
        presence.gate.awaitArrival();
        IntStream.rangeClosed(1, 50).forEach(version -> outbox.publishLatest("ann", new Here(version)));
        presence.gate.open();
        listener.awaitDelivery();
        outbox.publishLatest("ann", new Gone());
        listener.awaitDelivery();
        assertThat(presence.states).containsExactly(new Here(0), new Here(50), new Gone());
        assertThat(count("latest")).isEqualTo(1);

        Outbox late = start().bean(Outbox.class);
        assertThat(late.latest("ann", State.class)).contains(new Gone());
        assertThat(late.latest("ann", Here.class)).isEmpty();
        assertThat(late.latest("bo", State.class)).isEmpty();
    }

    @Test
    void anOlderLatestValueNeverFollowsANewerOne() {
        Presence presence = new Presence();
        presence.gate.open();
        TestApp app = startWithTable(presence);
        IntStream.rangeClosed(1, 300)
                .forEach(version -> app.bean(Outbox.class).publishLatest("ann", new Here(version)));
        app.awaitDelivery();
        assertThat(presence.states.stream()
                        .map(state -> ((Here) state).version())
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates()
                .endsWith(300);
    }

    @Test
    void ofRacingDuplicatesOneIsAcceptedAndHandledOnceAndNoTransactionIsSpoilt() throws Exception {
        List<Handler> handlers = List.of(new Handler(), new Handler());
        List<TestApp> apps = List.of(startWithTable(handlers.get(0)), start(handlers.get(1)));
        AtomicInteger accepted = new AtomicInteger();
        Parallel.run(4, thread -> {
            TestApp app = apps.get(thread % 2);
            TransactionTemplate transaction = app.transaction();
            transaction.setIsolationLevel(database.highestSharedIsolation());
            for (int i = 0; i < 25; i++) {
                int key = i;
                transaction.executeWithoutResult(status -> {
                    app.jdbc().update("INSERT INTO t VALUES (?, '')", thread * 100 + key);
                    accepted.addAndGet(app.bean(Inbox.class).accept("k" + key, new Note("n" + key)) ? 1 : 0);
                    app.jdbc().update("UPDATE t SET v = 'after' WHERE id = ?", thread * 100 + key);
                });
            }
        });
        apps.forEach(TestApp::awaitDelivery);
        assertThat(accepted).hasValue(25);
        assertThat(database.jdbc().queryForList("SELECT id FROM t WHERE v = 'after'"))
                .hasSize(100);
        assertThat(handlers.get(0).texts).hasSize(25).doesNotHaveDuplicates();
        assertThat(handlers.get(1).texts).isEmpty();
    }

    @Test
    void aFailingInboxMessageHoldsUpNoOtherAndCanBeRetried() {
        Handler handler = new Handler();
        handler.poison = "bad";
        TestApp app = startWithTable(handler, QUICK, "observer.retry.consumers.inbox.max-attempts=3");
        handler.jdbc = app.jdbc();
        Inbox inbox = app.bean(Inbox.class);
        app.transaction().executeWithoutResult(status -> {
            inbox.accept("1", new Note("bad"));
            inbox.accept("2", new Note("good"));
            assertThat(inbox.find("2").orElseThrow().state()).isEqualTo(Inbox.State.PENDING);
        });
        TestApp.eventually(() -> assertThat(inbox.failed()).singleElement().satisfies(failed -> {
            assertThat(List.of(failed.key(), failed.type(), failed.attempts())).containsExactly("1", "note", 3);
            assertThat(failed.error()).contains("cannot take it");
        }));
        assertThat(inbox.find("2").orElseThrow().state()).isEqualTo(Inbox.State.COMPLETED);
        assertThat(app.jdbc().queryForList("SELECT v FROM t", String.class)).containsExactly("good");

        handler.poison = "";
        assertThat(List.of(inbox.retry("1"), inbox.retry("2"), inbox.retry("3"), inbox.accept("2", new Note("again"))))
                .containsExactly(true, false, false, false);
        handler.expect("good", "bad");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> inbox.accept("k".repeat(256), new Note("")))
                .withMessageContaining("255");
    }

    @Test
    void anUnknownTypeOrAnUnreadableBodyIsParkedAndInstantiatesNothing(CapturedOutput output) {
        Live live = new Live();
        Mail mail = new Mail();
        Handler handler = new Handler();
        TestApp app = startWithTable(live, mail, handler);
        app.awaitDelivery();
        for (String name : List.of("outbox", "inbox")) {
            String insert = "INSERT INTO " + database.messageTable(name) + " (id, " + database.quote("key")
                    + ", type, body, trace, at) VALUES (?, ?, ?, ?, '%zz=1', ?)";
            app.jdbc().update(insert, "1", "1", Gadget.class.getName(), "{}", System.currentTimeMillis());
            app.jdbc().update(insert, "2", "2", "note", "{\"text\": confidential", System.currentTimeMillis());
        }
        publish(app, "fine");
        app.bean(Inbox.class).accept("3", new Note("fine"));

        List.of(live, mail, handler).forEach(listener -> listener.expect("fine"));
        TestApp.eventually(() -> assertThat(app.consumers().deadLetters("mail"))
                .extracting(DurableConsumers.DeadLetter::error)
                .satisfiesExactly(
                        error -> assertThat(error).contains("No listener declares"),
                        error -> assertThat(error).contains("cannot be read")));
        assertThat(app.bean(Inbox.class).failed()).hasSize(2);
        assertThat(GADGETS).hasValue(0);
        assertThat(output).contains("parked as a dead letter").doesNotContain("confidential");
    }

    @Test
    void usesTheApplicationsSubclassOfJackson2sMapper() {
        Live live = new Live();
        publish(
                startWithTable(
                        live,
                        new com.fasterxml.jackson.databind.ObjectMapper() {}.setPropertyNamingStrategy(
                                com.fasterxml.jackson.databind.PropertyNamingStrategies.UPPER_CAMEL_CASE)),
                "a");
        live.expect("a");
        assertThat(database.jdbc().queryForObject("SELECT body FROM " + database.messageTable("outbox"), String.class))
                .isEqualTo("{\"Text\":\"a\"}");
    }

    static class Vague {
        @OutboxListener
        void on(Object anything) {}
    }

    @Test
    void refusesTypesThatHaveNoStableName() {
        assertThatThrownBy(() -> start(Vague.class)).rootCause().hasMessageContaining("does not say which classes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start().bean(Outbox.class).publish(Map.of("a", 1)))
                .withMessageContaining("no stable type name");
    }

    private int count(String name) {
        return database.jdbc().queryForObject("SELECT count(*) FROM " + database.messageTable(name), Integer.class);
    }
}
