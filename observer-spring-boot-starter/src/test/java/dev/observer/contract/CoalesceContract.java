package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What listeners that coalesce are given. */
@OnDatabases
class CoalesceContract extends ContractTest {
    private static final String QUICK = "observer.retry.initial-delay=10ms";
    private static final String SMALL_PARTS = "observer.delivery.max-batch-size=2";
    private static final String[] THREE_ROWS = {
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "UPDATE t SET v = 'x' WHERE id = 3",
        "UPDATE t SET v = 'y' WHERE id = 2",
        "UPDATE t SET v = 'z' WHERE id = 1"
    };

    static class Live extends Ear {
        @ChangeListener(tables = "t", coalesce = true)
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Durable extends Ear {
        @ChangeListener(tables = "t", durable = "net", coalesce = true)
        void on(RowChange change) {
            hear(change);
        }

        @ChangeListener(durable = "net")
        void on(ChangesMissed gap) {
            hear(gap);
        }
    }

    static class Plain extends Ear {
        @ChangeListener(tables = "t", durable = "net")
        void on(RowChange change) {
            hear(change);
        }
    }

    static class Filtered extends Ear {
        @ChangeListener(tables = "t", coalesce = true, operations = Operation.UPDATE, columns = "v")
        void on(ChangeSet set) {
            set.changes().forEach(this::hear);
        }
    }

    static class Ledger extends Ear {
        @ChangeListener(tables = "t", durable = "net", coalesce = true, transactional = true)
        void on(List<RowChange> changes) {
            changes.forEach(this::hear);
        }
    }

    static class Mirror {
        final Map<Object, Object> rows = new ConcurrentHashMap<>();

        void apply(RowChange change) {
            if (change.before() != null) {
                rows.remove(
                        change.before().get("id", Integer.class),
                        change.before().get("v"));
            }
            if (change.after() != null) {
                rows.merge(
                        change.after().get("id", Integer.class), change.after().get("v"), (old, now) -> "taken twice");
            }
        }
    }

    static class LiveMirror extends Mirror {
        @ChangeListener(tables = "t", coalesce = true, snapshot = true)
        void on(RowChange change) {
            apply(change);
        }
    }

    static class ParallelMirror extends Mirror {
        @ChangeListener(tables = "t", durable = "parallel", coalesce = true, concurrency = "4")
        void on(RowChange change) {
            apply(change);
        }
    }

    static class TransactionalMirror extends Mirror {
        @ChangeListener(tables = "t", durable = "exact", coalesce = true, transactional = true, snapshot = true)
        void on(List<RowChange> changes) {
            changes.forEach(this::apply);
        }
    }

    private static void commit(TestApp app, String... statements) {
        app.transaction().executeWithoutResult(status -> Stream.of(statements).forEach(app.jdbc()::execute));
    }

    private static List<String> ids(Ear ear) {
        return ear.events().stream().map(event -> ((RowChange) event).id()).toList();
    }

    @Test
    void givesOneChangeForEachRowAndFiltersThat() {
        Live live = new Live();
        Durable durable = new Durable();
        Filtered filtered = new Filtered();
        TestApp app = startWithTable(live, durable, filtered, SMALL_PARTS);
        commit(app, THREE_ROWS);
        commit(
                app,
                "INSERT INTO t VALUES (4, 'd')",
                "UPDATE t SET v = 'q' WHERE id = 3",
                "DELETE FROM t WHERE id = 2",
                "UPDATE t SET id = 5 WHERE id = 1",
                "UPDATE t SET id = 6 WHERE id = 5",
                "INSERT INTO t VALUES (2, 'new')",
                "UPDATE t SET v = 'x' WHERE id = 3",
                "DELETE FROM t WHERE id = 4");
        for (Ear ear : List.of(live, durable)) {
            ear.expect(
                    "INSERT t {id=1, v=z}",
                    "INSERT t {id=2, v=y}",
                    "INSERT t {id=3, v=x}",
                    "UPDATE t {id=2, v=y} {id=2, v=new}",
                    "UPDATE t {id=1, v=z} {id=6, v=z}");
        }
        filtered.expect("UPDATE t {id=2, v=y} {id=2, v=new}");
        assertThat(ids(live)).doesNotHaveDuplicates().isEqualTo(ids(durable));
        assertThat(live.events().stream()
                        .map(event -> ((RowChange) event).transactionId())
                        .distinct())
                .hasSize(2);
    }

    @Test
    void knowsRowsWithoutAKeyByTheirValues() {
        database.execute("CREATE TABLE t (v TEXT)");
        Live live = new Live();
        TestApp app = start(live);
        commit(
                app,
                "INSERT INTO t VALUES ('a'), ('a'), ('b'), ('b')",
                "UPDATE t SET v = 'c' WHERE v = 'a'",
                "DELETE FROM t WHERE v = 'b'");
        live.expect("INSERT t {v=c}", "INSERT t {v=c}");
    }

    @Test
    void goesOnWithinATransactionAfterARestart() {
        Ledger first = new Ledger();
        first.failOn("id=2");
        try (TestApp app = startWithTable(first, QUICK, SMALL_PARTS)) {
            commit(app, THREE_ROWS);
            app.awaitState("net", DurableConsumers.State.RETRYING);
        }
        Ledger second = new Ledger();
        start(second, SMALL_PARTS);
        second.expect("INSERT t {id=2, v=y}", "INSERT t {id=3, v=x}");
    }

    @Test
    void losesNothingIfItIsTurnedOnWithinATransaction() {
        Plain first = new Plain();
        first.failOn("v=x");
        try (TestApp app = startWithTable(first, QUICK)) {
            commit(app, THREE_ROWS);
            app.awaitState("net", DurableConsumers.State.RETRYING);
        }
        Durable second = new Durable();
        start(second);
        second.expect(
                "UPDATE t {id=3, v=c} {id=3, v=x}",
                "UPDATE t {id=2, v=b} {id=2, v=y}",
                "UPDATE t {id=1, v=a} {id=1, v=z}");
    }

    @Test
    void retriesADeadLetterWithItsIdAndWithoutAGap() {
        Live live = new Live();
        Durable durable = new Durable();
        durable.failOn("id=2");
        TestApp app = startWithTable(live, durable, "observer.retry.max-attempts=1");
        commit(app, THREE_ROWS);
        durable.expect("INSERT t {id=1, v=z}", "INSERT t {id=3, v=x}");
        durable.failOn(null);
        app.consumers().retry("net");
        durable.expect("INSERT t {id=2, v=y}");
        app.execute("DELETE FROM t WHERE id = 1");
        durable.expect("DELETE t {id=1, v=z}");
        assertThat(ids(durable)).containsExactlyInAnyOrderElementsOf(ids(live));
    }

    @Test
    void mirrorsOfRandomTransactionsEqualTheTable() {
        List<Mirror> mirrors = List.of(new LiveMirror(), new ParallelMirror(), new TransactionalMirror());
        TestApp app =
                startWithTable(mirrors.get(0), mirrors.get(1), mirrors.get(2), "observer.delivery.max-batch-size=5");
        app.awaitDelivery();
        Random random = new Random(29);
        Map<Object, Object> table = new HashMap<>();
        for (int round = 0; round < 25; round++) {
            List<String> statements = new ArrayList<>();
            for (int left = random.nextInt(20); left >= 0; left--) {
                statements.add(write(table, random));
            }
            commit(app, statements.toArray(String[]::new));
            if (round % 5 == 4) {
                app.awaitDelivery();
                mirrors.forEach(
                        mirror -> assertThat(mirror.rows).as(mirror.toString()).isEqualTo(table));
            }
        }
    }

    private static String write(Map<Object, Object> table, Random random) {
        int id = random.nextInt(6);
        int other = random.nextInt(6);
        String value = "v" + random.nextInt(3);
        if (table.putIfAbsent(id, value) == null) {
            return "INSERT INTO t VALUES (" + id + ", '" + value + "')";
        }
        if (!table.containsKey(other)) {
            table.put(other, table.remove(id));
            return "UPDATE t SET id = " + other + " WHERE id = " + id;
        }
        if (random.nextBoolean()) {
            table.remove(id);
            return "DELETE FROM t WHERE id = " + id;
        }
        table.put(id, value);
        return "UPDATE t SET v = '" + value + "' WHERE id = " + id;
    }
}
