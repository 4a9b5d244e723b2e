package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeContextProvider;
import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.autoconfigure.ObserverAutoConfiguration;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.samples.clinic.Visits;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Listeners that return before their work is done, and listeners in unusual places. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class ListenerBeanContract extends ContractTest {
    private static final String QUICK_RETRY = "observer.retry.initial-delay=10ms";

    record Note(String text) {}

    @EnableAsync
    static class AsyncListeners {
        private final List<String> calls = new CopyOnWriteArrayList<>();

        @Async
        @Transactional(readOnly = true)
        @ChangeListener(tables = "t", durable = "rows")
        public void row(RowChange change) {
            failOnce("row, in a transaction: " + TransactionSynchronizationManager.isActualTransactionActive());
        }

        @Async
        @OutboxListener(durable = "notes")
        public void published(Note note) {
            failOnce("outbox");
        }

        @Async
        @InboxListener
        public void received(Note note) {
            failOnce("inbox");
        }

        @Async
        @ChangeListener(tables = "t")
        public void live(RowChange change) {
            calls.add(
                    "live, on the executor: " + Thread.currentThread().getName().startsWith("SimpleAsyncTaskExecutor"));
        }

        public List<String> calls() {
            return calls;
        }

        private void failOnce(String call) {
            boolean first = !calls.contains(call);
            calls.add(call);
            if (first) {
                throw new IllegalStateException("the receiver is down");
            }
        }
    }

    @Test
    void anAsyncDurableMethodIsRetriedAndKeepsItsOtherAdvice(CapturedOutput output) {
        TestApp app = startWithTable(AsyncListeners.class, QUICK_RETRY);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.transaction().executeWithoutResult(status -> {
            app.bean(Outbox.class).publish(new Note("out"));
            app.bean(Inbox.class).accept("1", new Note("in"));
        });
        TestApp.eventually(() -> assertThat(app.bean(AsyncListeners.class).calls())
                .containsExactlyInAnyOrder(
                        "row, in a transaction: true",
                        "row, in a transaction: true",
                        "outbox",
                        "outbox",
                        "inbox",
                        "inbox",
                        "live, on the executor: true"));
        assertThat(output.getAll().lines().filter(line -> line.contains("in spite of @Async")))
                .hasSize(3)
                .noneMatch(line -> line.contains("live"));
    }

    static class Staged {
        private final BlockingQueue<CompletableFuture<Void>> stages = new LinkedBlockingQueue<>();
        private final List<Object> ids = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "staged")
        CompletionStage<Void> on(RowChange change) {
            CompletableFuture<Void> stage = new CompletableFuture<>();
            ids.add(change.after().get("id", Integer.class));
            stages.add(stage);
            return stage.minimalCompletionStage();
        }

        CompletableFuture<Void> next() throws InterruptedException {
            return stages.poll(TestApp.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        }
    }

    @Test
    void aReturnedStageIsAwaitedAndItsFailureRetried() throws InterruptedException {
        Staged listener = new Staged();
        TestApp app = startWithTable(listener, QUICK_RETRY);
        app.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, 'b')");
        CompletableFuture<Void> first = listener.next();
        assertThat(app.observer().awaitDelivery(Duration.ofMillis(100))).isFalse();
        first.completeExceptionally(new IllegalStateException("the receiver is down"));
        listener.next().complete(null);
        listener.next().complete(null);
        app.awaitDelivery();
        assertThat(listener.ids).containsExactly(1, 1, 2);
    }

    static class Reactive {
        private final List<String> runs = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "rows")
        Mono<Void> row(RowChange change) {
            return failOnce("row");
        }

        @OutboxListener(durable = "notes")
        Object published(Note note) {
            return failOnce("outbox").subscribeOn(Schedulers.boundedElastic());
        }

        @InboxListener
        Flow.Publisher<Void> received(Note note) {
            return JdkFlowAdapter.publisherToFlowPublisher(failOnce("inbox"));
        }

        @ChangeListener(tables = "t")
        Flux<String> live(RowChange change) {
            return Flux.just("live").doOnNext(runs::add);
        }

        private Mono<Void> failOnce(String run) {
            return Mono.fromRunnable(() -> {
                boolean first = !runs.contains(run);
                runs.add(run);
                if (first) {
                    throw new IllegalStateException("the receiver is down");
                }
            });
        }
    }

    @Test
    void aReturnedPublisherIsRunAndItsFailureRetried() {
        Reactive listener = new Reactive();
        TestApp app = startWithTable(listener, QUICK_RETRY);

        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.transaction().executeWithoutResult(status -> {
            app.bean(Outbox.class).publish(new Note("out"));
            app.bean(Inbox.class).accept("1", new Note("in"));
        });

        TestApp.eventually(() -> assertThat(listener.runs)
                .containsExactlyInAnyOrder("row", "row", "outbox", "outbox", "inbox", "inbox", "live"));
    }

    static class Endless {
        private final List<String> signals = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t", durable = "endless")
        Mono<?> on(RowChange change) {
            return never();
        }

        @InboxListener
        Mono<?> received(Note note) {
            return never();
        }

        private Mono<?> never() {
            return Mono.never()
                    .doOnSubscribe(any -> signals.add("subscribed"))
                    .doOnCancel(() -> signals.add("cancelled"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPublisherThatOutlastsShutdownIsCancelledAndRunAgain(boolean inbox) {
        Endless listener = new Endless();
        String[] settings = {"spring.lifecycle.timeout-per-shutdown-phase=100ms", "observer.retry.max-attempts=1"};
        TestApp app = startWithTable(listener, settings[0], settings[1]);
        if (inbox) {
            app.bean(Inbox.class).accept("1", new Note("in"));
        } else {
            app.execute("INSERT INTO t VALUES (1, 'a')");
        }
        TestApp.eventually(() -> assertThat(listener.signals).containsExactly("subscribed"));

        app.close();
        start(listener, settings[0], settings[1]);

        TestApp.eventually(() -> assertThat(listener.signals).containsExactly("subscribed", "cancelled", "subscribed"));
    }

    static class Lazy {
        @ChangeListener(tables = "t")
        Stream<String> streams(RowChange change) {
            return Stream.of("never");
        }
    }

    static class LazyInDisguise {
        @ChangeListener(tables = "t", durable = "lazy")
        Object streams(RowChange change) {
            return Stream.of("never");
        }
    }

    @Test
    void aReturnValueThatNothingRunsIsRefused() {
        assertThatThrownBy(() -> startWithTable(new Lazy()))
                .hasStackTraceContaining("Lazy.streams returns a java.util.stream.Stream");

        TestApp app = start(new LazyInDisguise());
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.awaitState("lazy", DurableConsumers.State.RETRYING);
    }

    @Test
    void aListenerInAPackageOfSpringsIsHeard() {
        TestApp app = startWithTable(Visits.class, "observer.tables=");
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.bean(Visits.class).expect("INSERT t {id=1, v=a}");
    }

    static class InChild {
        private final List<String> heard = new CopyOnWriteArrayList<>();

        @ChangeListener(tables = "t")
        void change(RowChange change) {
            heard.add("change " + change.after().get("v"));
        }

        @EventListener
        void event(RowChange change) {
            heard.add("event " + change.after().get("v"));
        }

        @OutboxListener
        void message(Note note) {
            heard.add("message " + note.text());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChildContextsListenersHearEachEventOnceUntilItCloses(boolean autoConfigured, CapturedOutput output) {
        TestApp app = startWithTable("observer.tables=");
        AnnotationConfigApplicationContext child = autoConfigured
                ? childOf(app, InChild.class, ObserverAutoConfiguration.class)
                : childOf(app, InChild.class);
        InChild listener = child.getBean(InChild.class);
        app.execute("INSERT INTO t VALUES (1, 'a')");
        app.transaction().executeWithoutResult(status -> app.bean(Outbox.class).publish(new Note("a")));
        child.close();
        assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");

        app.execute("INSERT INTO t VALUES (2, 'b')");
        app.awaitDelivery();
        assertThat(listener.heard).containsExactlyInAnyOrder("change a", "event a", "message a");
        assertThat(output.getAll()).doesNotContain("ERROR", "Nothing is observed");
    }

    static class DurableInChild extends Ear {
        @ChangeListener(tables = "t", durable = "late")
        void durable(RowChange change) {
            hear(change);
        }
    }

    @Test
    void aChildContextWithADurableListenerDoesNotStart() {
        TestApp app = startWithTable();

        assertThatThrownBy(() -> childOf(app, DurableInChild.class))
                .hasMessageContainingAll("DurableInChild", "would never be called", "Move its bean");
        assertThatThrownBy(() -> childOf(app, Reactive.class))
                .hasMessageContainingAll("Reactive.published", "Reactive.received");
        assertThatThrownBy(() -> childOf(app, Lazy.class)).hasMessageContaining("Lazy.streams returns");
    }

    @Test
    void aChildContextMayRepeatItsParentsDurableListener() {
        TestApp app = startWithTable(DurableInChild.class);
        childOf(app, DurableInChild.class);

        app.execute("INSERT INTO t VALUES (1, 'a')");

        app.bean(DurableInChild.class).expect("INSERT t {id=1, v=a}");
    }

    static class ProviderInChild implements ChangeContextProvider {
        @Override
        public Map<String, String> values() {
            return Map.of("user", "ann");
        }
    }

    @Test
    void aChildContextsProviderServesUntilItCloses() {
        TestApp app = startWithTable();
        AnnotationConfigApplicationContext child = childOf(app, ProviderInChild.class);

        app.execute("INSERT INTO t VALUES (1, 'a')");
        child.close();
        app.execute("INSERT INTO t VALUES (2, 'b')");

        assertThat(app.events(RowChange.class))
                .map(RowChange::context)
                .containsExactly(Map.of("user", "ann"), Map.of());
    }

    private AnnotationConfigApplicationContext childOf(TestApp app, Class<?>... beans) {
        AnnotationConfigApplicationContext child = closing(new AnnotationConfigApplicationContext());
        child.setParent(app.context());
        child.register(beans);
        child.refresh();
        return child;
    }
}
