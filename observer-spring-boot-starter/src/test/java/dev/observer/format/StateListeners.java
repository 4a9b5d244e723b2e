package dev.observer.format;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The application of the dumps that {@link StateFixtureWriter} makes. Each listener is named for the state that it is left in. */
final class StateListeners {

    private final Map<String, List<String>> heard = new ConcurrentHashMap<>();
    private final String refused;

    /** A listener fails if its name, a space and the event's text match. */
    StateListeners(String refused) {
        this.refused = refused;
    }

    /** Starts an instance that declares no consumer. The dumps' entries must not count as too old. */
    static TestApp startBystander(TestDatabase on, Object... more) {
        return on.start(with(
                more,
                "observer.tables=t",
                "observer.exclude-tables=shut_out",
                "observer.keys-only=keyed",
                "observer.sqlite.other-writers=capture",
                "observer.log.retention=36500d",
                "observer.log.max-age=36500d"));
    }

    /** Starts an instance with these listeners and two replicas. */
    TestApp start(TestDatabase on, TestDatabase target, Object... more) {
        return startBystander(
                on,
                with(
                        more,
                        this,
                        new AtGap(this),
                        "observer.retry.consumers.parked.max-attempts=1",
                        "observer.retry.consumers.retried.max-attempts=1",
                        "observer.replicas.copy.url=" + target.url(),
                        "observer.replicas.copy.tables=copied",
                        "observer.replicas.copy.exclude-columns=copied.secret",
                        "observer.replicas.guarded.url=" + target.url(),
                        "observer.replicas.guarded.tables=renamed",
                        "observer.replicas.guarded.exclude-columns=renamed.secret"));
    }

    private static Object[] with(Object[] overrides, Object... settings) {
        return Stream.concat(Arrays.stream(settings), Arrays.stream(overrides)).toArray();
    }

    /** What an operator sees of every consumer and dead letter. */
    static List<String> describe(DurableConsumers consumers) {
        return consumers.list().stream()
                .flatMap(status -> Stream.concat(
                        Stream.of(status.name() + " " + status.state() + " " + status.reason()),
                        consumers.deadLetters(status.name()).stream()
                                .map(letter -> status.name() + " letter " + letter.id() + " " + letter.parkedAt() + " "
                                        + letter.events().stream()
                                                .map(TestApp::text)
                                                .toList() + " " + letter.error())))
                .sorted()
                .toList();
    }

    /** By listener. One that has heard nothing is absent. */
    Map<String, List<String>> heard() {
        return new TreeMap<>(heard);
    }

    void forget() {
        heard.clear();
    }

    private void hear(String listener, DatabaseEvent event) {
        if (event instanceof ChangeSet) {
            return;
        }
        String text = TestApp.text(event);
        if ((listener + " " + text).matches(refused)) {
            throw new IllegalStateException("cannot take it");
        }
        heard.computeIfAbsent(listener, name -> new CopyOnWriteArrayList<>()).add(text);
    }

    @ChangeListener(tables = "t", durable = "parked")
    void parked(RowChange change) {
        hear("parked", change);
    }

    @ChangeListener(tables = "t", durable = "retried")
    void retried(RowChange change) {
        hear("retried", change);
    }

    @ChangeListener(tables = "t", durable = "failing")
    void failing(RowChange change) {
        hear("failing", change);
    }

    @ChangeListener(tables = "t", durable = "skipped")
    void skipped(RowChange change) {
        hear("skipped", change);
    }

    @ChangeListener(tables = "t", durable = "paused")
    void paused(DatabaseEvent event) {
        hear("paused", event);
    }

    @ChangeListener(
            tables = {"u", "\"t\""},
            durable = "synced",
            snapshot = true)
    void synced(DatabaseEvent event) {
        hear("synced", event);
    }

    @ChangeListener(
            tables = "co*",
            excludeTables = {"copied", "cop*"},
            durable = "synced",
            snapshot = true)
    void syncedByPattern(RowChange change) {
        hear("synced", change);
    }

    @ChangeListener(tables = "u", durable = "resnapshot", snapshot = true)
    void resnapshot(DatabaseEvent event) {
        hear("resnapshot", event);
    }

    @ChangeListener(
            tables = {"t", "u"},
            durable = "partial",
            snapshot = true)
    void partial(DatabaseEvent event) {
        hear("partial", event);
    }

    @ChangeListener(tables = "${owed:t,u}", durable = "owed")
    void owed(DatabaseEvent event) {
        hear("owed", event);
    }

    @ChangeListener(tables = "${narrowed:t}", durable = "narrowed")
    void narrowed(DatabaseEvent event) {
        hear("narrowed", event);
    }

    @ChangeListener(tables = "${widened:t,u}", durable = "widened")
    void widened(DatabaseEvent event) {
        hear("widened", event);
    }

    @ChangeListener(tables = "${widened:t,u}", durable = "widened-moved")
    void widenedAndMoved(DatabaseEvent event) {
        hear("widened-moved", event);
    }

    @ChangeListener(tables = "${widened:t,u}", durable = "widened-snapshot", snapshot = true)
    void widenedWithSnapshot(DatabaseEvent event) {
        hear("widened-snapshot", event);
    }

    @ChangeListener(tables = "shut*", durable = "without")
    void without(DatabaseEvent event) {
        hear("without", event);
    }

    @ChangeListener(tables = "keyed", durable = "keys")
    void keys(DatabaseEvent event) {
        hear("keys", event);
    }

    /** These are older than the others, and the log was pruned past them. */
    record AtGap(StateListeners all) {
        @ChangeListener(tables = "pruned", durable = "gap")
        void gap(RowChange change) {
            all.hear("gap", change);
        }

        @ChangeListener(tables = "pruned", durable = "gap-paused")
        void gapAndPaused(RowChange change) {
            all.hear("gap-paused", change);
        }
    }
}
