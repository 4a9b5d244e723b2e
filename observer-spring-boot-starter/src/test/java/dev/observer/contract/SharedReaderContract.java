package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An instance's durable listeners share one reader, so the database's work and the heap do not grow with their number. */
@OnDatabases
public class SharedReaderContract extends ContractTest {

    private static final int OF_T = 6;

    /** Six listeners of {@code t}, and six of {@code u}. */
    static class Twelve {
        final List<List<RowChange>> heard = Stream.<List<RowChange>>generate(CopyOnWriteArrayList::new)
                .limit(12)
                .toList();
        volatile Gate gate;
        volatile int gated = -1;

        private void keep(int listener, RowChange change) {
            heard.get(listener).add(change);
            if (gate != null && (gated < 0 || gated == listener)) {
                gate.pass();
            }
        }

        List<Integer> ids(int listener) {
            return heard.get(listener).stream()
                    .map(change -> change.key().get("id", Integer.class))
                    .toList();
        }

        @ChangeListener(tables = "t", durable = "the-first")
        void on0(RowChange change) {
            keep(0, change);
        }

        @ChangeListener(tables = "t", durable = "more-1")
        void on1(RowChange change) {
            keep(1, change);
        }

        @ChangeListener(tables = "t", durable = "more-2")
        void on2(RowChange change) {
            keep(2, change);
        }

        @ChangeListener(tables = "t", durable = "more-3")
        void on3(RowChange change) {
            keep(3, change);
        }

        @ChangeListener(tables = "t", durable = "more-4")
        void on4(RowChange change) {
            keep(4, change);
        }

        @ChangeListener(tables = "t", durable = "more-5")
        void on5(RowChange change) {
            keep(5, change);
        }

        @ChangeListener(tables = "u", durable = "more-6")
        void on6(RowChange change) {
            keep(6, change);
        }

        @ChangeListener(tables = "u", durable = "more-7")
        void on7(RowChange change) {
            keep(7, change);
        }

        @ChangeListener(tables = "u", durable = "more-8")
        void on8(RowChange change) {
            keep(8, change);
        }

        @ChangeListener(tables = "u", durable = "more-9")
        void on9(RowChange change) {
            keep(9, change);
        }

        @ChangeListener(tables = "u", durable = "more-10")
        void on10(RowChange change) {
            keep(10, change);
        }

        @ChangeListener(tables = "u", durable = "more-11")
        void on11(RowChange change) {
            keep(11, change);
        }
    }

    private final Twelve twelve = new Twelve();

    private TestApp startTwelve(Object... settings) {
        database.execute("CREATE TABLE u (id INTEGER PRIMARY KEY, v TEXT)");
        TestApp app = startWithTable(Stream.concat(Stream.of(twelve, "test.record=false"), Stream.of(settings))
                .toArray());
        app.awaitDelivery();
        return app;
    }

    private String fill(String table, int from, int rows) {
        return "INSERT INTO " + table + " SELECT i + " + from + ", '" + "x".repeat(200) + "' FROM "
                + database.numbers(rows) + " ORDER BY i";
    }

    @Test
    void listenersThatAreBehindShareTheBacklog() {
        TestApp app = startTwelve();
        twelve.gate = closing(new Gate());
        app.execute(fill("t", 0, 100));
        eventually(() -> assertThat(twelve.heard.subList(0, OF_T)).allMatch(changes -> changes.size() == 1));
        app.execute(fill("t", 100, 100));
        twelve.gate.open();
        app.awaitDelivery();

        // The reader's, and the one that the first to lag has fetched.
        Set<Object> copies = Collections.newSetFromMap(new IdentityHashMap<>());
        twelve.heard
                .subList(0, OF_T)
                .forEach(changes -> copies.add(changes.get(150).after().get("v")));
        assertThat(copies).hasSizeBetween(1, 2);
        assertThat(twelve.heard.subList(OF_T, 12)).allMatch(List::isEmpty);
    }

    @Test
    void oneThatHangsWithTheBufferFullHoldsUpNoOtherAndLosesNothing() {
        TestApp app = startTwelve("observer.delivery.buffer-size=100KB");
        twelve.gated = 0;
        twelve.gate = closing(new Gate());
        for (int from = 0; from < 2700; from += 900) {
            app.execute(fill("t", from, 900), fill("u", from, 900));
        }
        eventually(() -> assertThat(twelve.heard.subList(1, 12)).allMatch(changes -> changes.size() >= 2700));
        twelve.gate.open();
        app.awaitDelivery();

        List<Integer> all = IntStream.rangeClosed(1, 2700).boxed().toList();
        IntStream.range(0, 12)
                .forEach(listener -> assertThat(twelve.ids(listener)).isEqualTo(all));
    }

    @Test
    void cursorsThatHaveOnlyPassedOtherTablesAreSavedToo() {
        TestApp app = startTwelve();
        TestApp other = start();
        app.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, 'b')");
        other.awaitDelivery();
        eventually(() -> assertThat(other.consumers().list())
                .map(DurableConsumers.Status::lag)
                .hasSize(12)
                .containsOnly(0L));
    }
}
