package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rows that foreign keys change, which most servers leave out of the binary log. */
class MysqlCascadeTest extends MysqlTest {

    private static final String BOTH = " ON DELETE CASCADE ON UPDATE CASCADE";
    private static final String TEXT = "VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci";
    private static final List<String> TABLES = List.of("customer", "orders", "line", "note", "node");

    /** A duplicate, a missing or a needed parent, a deadlock, and a cascade that is too deep or meets a duplicate. */
    private static final Set<Integer> REFUSALS = Set.of(1062, 1451, 1452, 1213, 1761, 3008, 1020);

    private void createFamily() {
        database.execute(
                "CREATE TABLE p (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id)" + BOTH + ")",
                "CREATE TABLE g (c INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE SET NULL)",
                "INSERT INTO p VALUES (1, 0), (2, 0), (3, 0), (4, 0)",
                "INSERT INTO c VALUES (10, 1), (20, 2), (30, 3)",
                "INSERT INTO g VALUES (10), (10), (20), (30)");
    }

    @Test
    void followsKeysThroughATableThatNobodyObserves() {
        createFamily();
        TestApp app = start("observer.tables=g");

        database.execute("UPDATE p SET v = 1", "SET foreign_key_checks = 0", "DELETE FROM p WHERE id = 2");
        app.execute("DELETE FROM p WHERE id = 4", "UPDATE p SET id = 9 WHERE id = 1");
        assertThat(app.heard()).isEmpty();
        app.execute("DELETE FROM p WHERE id = 9");
        assertThat(app.heard()).containsExactly("UPDATE g {c=10} {c=null}", "UPDATE g {c=10} {c=null}");
    }

    @Test
    void keepsNoDdlWaitingAndFollowsIt() {
        createFamily();
        TestApp app = start("observer.tables=c,late");
        app.execute("DELETE FROM p WHERE id = 1", "INSERT INTO c VALUES (21, 2)");
        assertThat(app.heard()).containsExactly("DELETE c {id=10, p=1}", "INSERT c {id=21, p=2}");

        database.execute("SET lock_wait_timeout = 1", "ALTER TABLE c ADD x INT");
        app.awaitDelivery();
        app.execute("DELETE FROM p WHERE id = 2");
        assertThat(app.heardRows()).containsExactly("DELETE c {id=20, p=2, x=null}", "DELETE c {id=21, p=2, x=null}");

        app.execute("ALTER TABLE c FORCE");
        app.heard();
        app.execute(
                "CREATE TABLE late (p INT)",
                "ALTER TABLE late ADD FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE",
                "INSERT INTO late VALUES (3)",
                "RENAME TABLE p TO parent",
                "UPDATE parent SET id = 9 WHERE id = 3");
        assertThat(app.heardRows())
                .containsExactlyInAnyOrder(
                        "INSERT late {p=3}",
                        "UPDATE c {id=30, p=3, x=null} {id=30, p=9, x=null}",
                        "UPDATE late {p=3} {p=9}");
    }

    @Test
    void aMigrationMayDeleteParentsRightBeforeAndAfterItsDdl() {
        createFamily();
        TestApp app = start("observer.tables=c");

        app.execute(
                "DELETE FROM p WHERE id = 1",
                "ALTER TABLE c ADD x INT",
                "DELETE FROM p WHERE id = 2",
                "ALTER TABLE c FORCE",
                "DELETE FROM p WHERE id = 3");

        assertThat(app.heard())
                .filteredOn(event -> !event.startsWith("ALTERED"))
                .containsExactly(
                        "DELETE c {id=10, p=1}", "DELETE c {id=20, p=2, x=null}", "DELETE c {id=30, p=3, x=null}");
    }

    @Test
    void aGapSparesTheListenersWhoseOperationsItCannotHide() {
        createFamily();
        ByOperation first = new ByOperation();
        try (TestApp ignored = start(first)) {
            first.expect("SNAPSHOT c {id=10, p=1}", "SNAPSHOT c {id=20, p=2}", "SNAPSHOT c {id=30, p=3}");
        }
        database.execute("DELETE FROM p WHERE id = 1");

        ByOperation listeners = new ByOperation();
        TestApp app = start(listeners);
        app.execute("INSERT INTO c VALUES (40, 4)");

        if (!mysql().logsCascades()) {
            app.awaitState("deletes", DurableConsumers.State.PAUSED, "may have cascaded");
        }
        // The one listener for rows and gaps, the one for rows alone, and the one with a snapshot.
        listeners.expect("INSERT c {id=40, p=4}", "INSERT c {id=40, p=4}", "INSERT c {id=40, p=4}");
        assertThat(List.of("told", "untold", "copy"))
                .allSatisfy(name -> assertThat(app.status(name).reason()).isNull());
    }

    @Test
    void theLastGapOfADowntimePausesAgainIfOlderRowsWereSentSinceTheFirst() {
        createFamily();
        try (TestApp first = start(new ByOperation())) {
            first.awaitDelivery();
        }
        database.execute(
                "DELETE FROM p WHERE id = 1",
                "INSERT INTO c VALUES (40, 4)",
                "DELETE FROM p WHERE id = 2",
                "DELETE FROM p WHERE id = 4");

        TestApp app = start(new ByOperation());
        for (int pauses = mysql().logsCascades() ? 0 : 2; pauses > 0; pauses--) {
            app.awaitState("deletes", DurableConsumers.State.PAUSED, "may have cascaded");
            app.consumers().resume("deletes");
        }

        app.awaitDelivery();
        assertThat(app.status("deletes"))
                .returns(DurableConsumers.State.ACTIVE, DurableConsumers.Status::state)
                .returns(0L, DurableConsumers.Status::lag);
    }

    @Test
    void onePauseStandsForAllTheGapsOfADowntime() {
        createFamily();
        try (TestApp first = start(new ByOperation())) {
            first.awaitDelivery();
        }
        database.execute("DELETE FROM p WHERE id = 1", "DELETE FROM p WHERE id = 2", "DELETE FROM p WHERE id = 3");

        TestApp app = start(new ByOperation());
        if (!mysql().logsCascades()) {
            app.awaitState("deletes", DurableConsumers.State.PAUSED, "may have cascaded");
            app.consumers().resume("deletes");
        }

        app.awaitDelivery();
        assertThat(app.status("deletes"))
                .returns(DurableConsumers.State.ACTIVE, DurableConsumers.Status::state)
                .returns(0L, DurableConsumers.Status::lag);
    }

    /** A delete in {@code p} deletes in {@code c} and updates in {@code g}. */
    static class ByOperation extends Ear {

        @ChangeListener(tables = "c", durable = "deletes", operations = Operation.DELETE)
        void deletes(RowChange change) {}

        @ChangeListener(
                tables = "c",
                durable = "untold",
                operations = {Operation.INSERT, Operation.UPDATE})
        void untold(RowChange change) {
            hear(change);
        }

        @ChangeListener(tables = "g", durable = "untold", operations = Operation.DELETE)
        void untoldOfGrandchildren(RowChange change) {
            hear(change);
        }

        @ChangeListener(tables = "c", durable = "told", operations = Operation.INSERT)
        void told(RowChange change) {
            hear(change);
        }

        @ChangeListener(durable = "told")
        void told(ChangesMissed gap) {
            hear(gap);
        }

        @ChangeListener(tables = "c", durable = "copy", snapshot = true, operations = Operation.INSERT)
        void copy(RowChange change) {
            hear(change);
        }
    }

    @Test
    void aGapCallsOnlyTheLiveListenersWhoseOperationsItCanHide() {
        database.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE c (p INT, twice INT AS (p * 2) VIRTUAL, FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c (p) VALUES (1)");
        Counting calls = new Counting();
        TestApp app = start(calls);

        app.execute("UPDATE p SET id = 2");
        app.awaitDelivery();

        assertThat(calls.updates).hasValue(1);
        assertThat(calls.others).hasValue(0);
    }

    static class Counting {
        final AtomicInteger updates = new AtomicInteger();
        final AtomicInteger others = new AtomicInteger();

        @ChangeListener(tables = "c", operations = Operation.UPDATE)
        void updated() {
            updates.incrementAndGet();
        }

        @ChangeListener(
                tables = "c",
                operations = {Operation.INSERT, Operation.DELETE})
        void other() {
            others.incrementAndGet();
        }
    }

    @Test
    void aLoginThatMayOnlyReadHearsThem() {
        createFamily();
        String reader = mysql().newUser(
                        "r",
                        "SELECT ON " + mysql().name() + ".*",
                        "ALL ON " + mysql().name() + "_observer.*",
                        "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
        TestApp app = closing(new TestApp(mysql().url("mariadb", reader), "observer.tables=c"));

        database.execute("DELETE FROM p WHERE id = 1");

        assertThat(app.heard()).containsExactly("DELETE c {id=10, p=1}");
    }

    @Test
    void aRowThatIsItsOwnAncestorIsDeletedOnce() {
        database.execute(
                "CREATE TABLE n (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES n (id) ON DELETE CASCADE)",
                "INSERT INTO n VALUES (1, 1), (2, 1), (3, NULL), (4, 3)",
                "UPDATE n SET up = 4 WHERE id = 3");
        TestApp app = start();

        app.execute("DELETE FROM n WHERE id IN (1, 3)");

        assertThat(app.heard())
                .containsExactlyInAnyOrder(
                        "DELETE n {id=1, up=1}",
                        "DELETE n {id=2, up=1}",
                        "DELETE n {id=3, up=4}",
                        "DELETE n {id=4, up=3}");
    }

    @Test
    void aMirrorStaysExactUnderContendingWritersDdlAndAChangeOfRelay() {
        database.execute(
                "CREATE TABLE customer (id " + TEXT + " PRIMARY KEY, v INT)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer " + TEXT + ", referrer " + TEXT + ", v INT,"
                        + " FOREIGN KEY (customer) REFERENCES customer (id)" + BOTH + ","
                        + " FOREIGN KEY (referrer) REFERENCES customer (id) ON DELETE SET NULL ON UPDATE SET NULL)",
                "CREATE TABLE line (o INT, n INT, v INT, PRIMARY KEY (o, n), FOREIGN KEY (o) REFERENCES orders (id)"
                        + BOTH + ")",
                "CREATE TABLE note (o INT, v INT, FOREIGN KEY (o) REFERENCES orders (id)" + BOTH + ")",
                "CREATE TABLE node (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES node (id) ON DELETE CASCADE)");
        // Otherwise it would wait for the writers to pause before it stops.
        TestApp first = start("spring.lifecycle.timeout-per-shutdown-phase=1s");
        TestApp second = start();
        Map<List<String>, Integer> mirror = new HashMap<>();

        write(1, () -> {});
        apply(second, mirror);
        write(2, first::close);
        apply(second, mirror);
        database.execute("ALTER TABLE orders FORCE", "ALTER TABLE line ADD INDEX (v)");
        apply(second, mirror);
        write(3, () -> {});
        apply(second, mirror);
    }

    private void apply(TestApp app, Map<List<String>, Integer> mirror) {
        for (DatabaseEvent event : app.events()) {
            assertThat(event).isNotInstanceOf(ChangesMissed.class);
            if (event instanceof RowChange change) {
                if (change.before() != null) {
                    List<String> row =
                            List.of(change.table(), change.before().asMap().toString());
                    assertThat(mirror.get(row)).as(TestApp.text(change)).isNotNull();
                    mirror.compute(row, (key, copies) -> copies == 1 ? null : copies - 1);
                }
                if (change.after() != null) {
                    mirror.merge(List.of(change.table(), change.after().asMap().toString()), 1, Integer::sum);
                }
            }
        }
        Map<List<String>, Integer> stored = new HashMap<>();
        for (String table : TABLES) {
            app.jdbc()
                    .queryForList("SELECT * FROM " + table)
                    .forEach(row -> stored.merge(List.of(table, row.toString()), 1, Integer::sum));
        }
        assertThat(mirror).isNotEmpty().isEqualTo(stored);
    }

    /** Four writers commit until the action, which comes half-way, is over and each has done its share. */
    private void write(int seed, Runnable action) {
        AtomicInteger commits = new AtomicInteger();
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> writers = new ArrayList<>();
        IntStream.range(0, 4)
                .forEach(writer -> writers.add(CompletableFuture.runAsync(
                        () -> write(new Random(seed * 10L + writer), commits, done),
                        work -> new Thread(work).start())));
        try {
            TestApp.eventually(
                    () -> assertThat(commits.get() > 400 || writers.stream().anyMatch(CompletableFuture::isDone))
                            .isTrue());
            action.run();
            commits.set(0);
            TestApp.eventually(
                    () -> assertThat(commits.get() > 400 || writers.stream().anyMatch(CompletableFuture::isDone))
                            .isTrue());
        } finally {
            done.set(true);
            writers.forEach(CompletableFuture::join);
        }
    }

    private void write(Random random, AtomicInteger commits, AtomicBoolean done) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!done.get()) {
                for (int left = 1 + random.nextInt(4); left > 0; left--) {
                    attempt(statement, random);
                }
                if (random.nextInt(10) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    commits.incrementAndGet();
                }
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static void attempt(Statement statement, Random random) throws SQLException {
        boolean unchecked = random.nextInt(60) == 0;
        statement.execute("SET foreign_key_checks = " + (unchecked ? 0 : 1));
        try {
            statement.execute(unchecked ? "DELETE FROM orders WHERE id = " + random.nextInt(100) : anyWrite(random));
        } catch (SQLException failure) {
            if (!REFUSALS.contains(failure.getErrorCode())) {
                throw failure;
            }
        }
    }

    private static String anyWrite(Random random) {
        int order = random.nextInt(100);
        int node = random.nextInt(30);
        int v = random.nextInt(1000);
        return switch (random.nextInt(30)) {
            case 0 -> "DELETE FROM customer WHERE id IN (%s, %s)".formatted(name(random), name(random));
            case 1 -> "UPDATE customer SET id = %s WHERE id = %s".formatted(name(random), name(random));
            case 2 -> "REPLACE INTO customer VALUES (%s, %d)".formatted(name(random), v);
            case 3 -> "DELETE FROM orders WHERE id = " + order;
            case 4 -> "UPDATE orders SET id = %d WHERE id = %d".formatted(random.nextInt(100), order);
            case 5 -> "UPDATE orders SET customer = %s, v = %d WHERE id = %d".formatted(name(random), v, order);
            case 6 -> "DELETE FROM node WHERE id = " + node;
            case 7, 8 -> "INSERT INTO node VALUES (%d, %d)".formatted(node, random.nextBoolean() ? node : node / 3);
            case 9, 10 -> "INSERT INTO note VALUES (%d, %d)".formatted(order, v % 2);
            case 11, 12, 13, 14 -> "INSERT INTO customer VALUES (%s, 0)".formatted(name(random));
            case 15, 16, 17, 18, 19, 20, 21 ->
                "INSERT INTO orders VALUES (%d, %s, %s, %d)".formatted(order, name(random), name(random), v);
            default -> "REPLACE INTO line VALUES (%d, %d, %d)".formatted(order, random.nextInt(4), v);
        };
    }

    /** Each name has spellings that the collation takes for the same. */
    private static String name(Random random) {
        return "'" + List.of("e", "E", "é").get(random.nextInt(3)) + random.nextInt(25)
                + (random.nextInt(4) == 0 ? " '" : "'");
    }
}
