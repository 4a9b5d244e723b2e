package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeSet;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.Jvm;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** What is heard of writes and transactions, on every database. */
@OnDatabases({SQLITE, SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
public class CaptureContract extends ContractTest {

    @Test
    void publishesInsertUpdateAndDeleteWithKeyAndValues() {
        TestApp app = startWithTable();
        Instant before = Instant.now();
        app.jdbc().update("INSERT INTO t VALUES (?, ?)", 1, "a");
        app.bean(JdbcClient.class).sql("UPDATE t SET v = :v").param("v", "b").update();
        app.execute("DELETE FROM t");

        List<DatabaseEvent> events = app.events();

        assertThat(events)
                .map(TestApp::text)
                .containsExactly(
                        "INSERT t {id=1, v=a}",
                        "COMMIT 1",
                        "UPDATE t {id=1, v=a} {id=1, v=b}",
                        "COMMIT 1",
                        "DELETE t {id=1, v=b}",
                        "COMMIT 1");
        RowChange update = (RowChange) events.get(2);
        assertThat(update.key()).hasToString("{id=1}");
        assertThat(update.changedColumns()).containsExactly("v");
        assertThat(update.schema()).isEqualTo(database.defaultSchema());
        assertThat(update.dataSource()).isEqualTo("dataSource");
        assertThat(update.occurredAt())
                .isBetween(before.minusSeconds(1), Instant.now().plusSeconds(1));
        assertThat(Position.parse(update.position().toString())).isEqualTo(update.position());
        assertThat(events)
                .filteredOn(RowChange.class::isInstance)
                .map(event -> ((RowChange) event).id())
                .doesNotHaveDuplicates();
    }

    @Test
    void givesCompositeKeysInKeyOrderAndNoKeyWhereThereIsNone() {
        database.execute(
                "CREATE TABLE line (n INTEGER, invoice VARCHAR(9), PRIMARY KEY (invoice, n))",
                "CREATE TABLE keyless (v TEXT)");
        TestApp app = start();
        app.execute("INSERT INTO line VALUES (1, 'A')", "UPDATE line SET n = 2", "INSERT INTO keyless VALUES ('x')");

        assertThat(app.events(RowChange.class))
                .map(change -> change.key().toString())
                .containsExactly("{invoice=A, n=1}", "{invoice=A, n=2}", "{}");
    }

    @Test
    void keepsOddNamesAsNames() {
        String table = database.quote("a.\"b'; -- %s");
        database.execute("CREATE TABLE " + table + " (" + database.quote("k:,\"") + " INTEGER PRIMARY KEY, "
                + database.quote("größe's") + " TEXT)");
        TestApp app = start("observer.tables=\"a.\"\"b'; -- %s\"");

        app.jdbc().update("INSERT INTO " + table + " VALUES (1, ?)", "日本, \"(x)\" \\");

        RowChange change = app.events(RowChange.class).get(0);
        assertThat(change.table()).isEqualTo("a.\"b'; -- %s");
        assertThat(change.after()).hasToString("{k:,\"=1, größe's=日本, \"(x)\" \\}");
    }

    @Test
    void hearsNothingOfARollbackAFailedStatementOrAnAbandonedConnection() throws SQLException {
        TestApp app = startWithTable();
        app.execute("BEGIN", "INSERT INTO t VALUES (1, 'rolled back')", "ROLLBACK");
        assertThatThrownBy(() -> app.jdbc().update("INSERT INTO t VALUES (2, 'failed'), (2, 'failed')"))
                .isInstanceOf(DataAccessException.class);
        try (Connection abandoned = app.connect()) {
            abandoned.setAutoCommit(false);
            Sql.run(abandoned, "INSERT INTO t VALUES (3, 'abandoned')");
        }
        app.execute("INSERT INTO t VALUES (4, 'kept')");

        assertThat(app.heard()).containsExactly("INSERT t {id=4, v=kept}");
    }

    @Test
    void discardsChangesRolledBackToASavepoint() throws SQLException {
        TestApp app = startWithTable();
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            Sql.run(
                    connection,
                    "INSERT INTO t VALUES (1, 'kept')",
                    "SAVEPOINT a",
                    "DELETE FROM t",
                    "/* ; */ rollback to A");
            Savepoint savepoint = connection.setSavepoint();
            Sql.run(connection, "INSERT INTO t VALUES (2, 'undone')");
            connection.rollback(savepoint);
            Sql.run(connection, "INSERT INTO t VALUES (3, 'kept')");
            assertThat(app.heard()).isEmpty();
            connection.setAutoCommit(true);
        }

        assertThat(app.events())
                .map(TestApp::text)
                .containsExactly("INSERT t {id=1, v=kept}", "INSERT t {id=3, v=kept}", "COMMIT 2");
    }

    @Test
    void discardsANestedSpringTransactionThatRolledBack() {
        TestApp app = startWithTable();
        TransactionTemplate nested = app.transaction();
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
        app.transaction().executeWithoutResult(outer -> {
            nested.executeWithoutResult(inner -> {
                app.jdbc().update("INSERT INTO t VALUES (1, 'undone')");
                inner.setRollbackOnly();
            });
            nested.executeWithoutResult(inner -> app.jdbc().update("INSERT INTO t VALUES (2, 'kept')"));
        });

        assertThat(app.heard()).containsExactly("INSERT t {id=2, v=kept}");
    }

    @Test
    void hearsBatches() {
        TestApp app = startWithTable();
        assertThat(app.jdbc().batchUpdate("INSERT INTO t VALUES (?, 'p')", List.of(new Object[] {1}, new Object[] {2})))
                .containsExactly(1, 1);
        assertThat(app.jdbc().batchUpdate("UPDATE t SET v = 's'", "DELETE FROM t WHERE id = 1"))
                .containsExactly(2, 1);

        assertThat(app.heard())
                .containsExactly(
                        "INSERT t {id=1, v=p}",
                        "INSERT t {id=2, v=p}",
                        "UPDATE t {id=1, v=p} {id=1, v=s}",
                        "UPDATE t {id=2, v=p} {id=2, v=s}",
                        "DELETE t {id=1, v=s}");
    }

    @Test
    void observesTablesByPatternInAnyCaseLessTheExcludedOnes() {
        List<String> tables = List.of("order_a", "order_b", "orders", "other");
        tables.forEach(table -> database.execute("CREATE TABLE " + table + " (id INTEGER)"));
        TestApp app = start(
                "observer.tables=Order_*, " + database.defaultSchema() + ".OTHER", "observer.exclude-tables=order_b");
        tables.forEach(table -> app.execute("INSERT INTO " + table + " VALUES (1)"));

        assertThat(app.heard()).containsExactly("INSERT order_a {id=1}", "INSERT other {id=1}");
    }

    @Test
    void givesKeysAloneWhereAskedAndTellsOfAKeyThatMoved() {
        TestApp app = startWithTable("observer.keys-only=t");
        app.execute("INSERT INTO t VALUES (1, 'a')", "UPDATE t SET v = 'b'", "UPDATE t SET id = 2");

        assertThat(app.events(RowChange.class))
                .map(change -> TestApp.text(change) + change.key())
                .containsExactly("INSERT t{id=1}", "UPDATE t{id=1}", "DELETE t{id=1}", "INSERT t{id=2}");
    }

    @Test
    void worksWithAPoolOfOneThatTheApplicationHolds() throws SQLException {
        TestApp app = startWithTable("spring.datasource.hikari.maximum-pool-size=1");
        try (Connection only = app.connect()) {
            Sql.run(only, "INSERT INTO t VALUES (1, 'a')");
            app.observer().refreshSchema();

            assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        }
    }

    @Test
    void worksWithAPoolThatDoesNotAutoCommit() throws SQLException {
        TestApp app = startWithTable(
                "observer.sqlite.other-writers=ignore",
                "spring.datasource.hikari.auto-commit=false",
                "observer.schema-check-interval=5ms");
        app.jdbc().update("INSERT INTO t VALUES (1, 'never committed')");
        app.observer().refreshSchema();
        database.execute("CREATE TABLE other (id INTEGER)");
        app.transaction().executeWithoutResult(status -> app.jdbc().update("INSERT INTO t VALUES (2, 'b')"));

        assertThat(app.heardRows())
                .filteredOn(heard -> !heard.equals("MISSED other"))
                .containsExactly("INSERT t {id=2, v=b}");
    }

    @Test
    void cutsALargeTransactionIntoParts() {
        TestApp app = startWithTable("observer.delivery.max-batch-size=2");
        app.execute("INSERT INTO t (id) VALUES (1), (2), (3), (4)", "INSERT INTO t (id) VALUES (5), (6), (7)");

        assertThat(app.events(ChangeSet.class))
                .map(TestApp::text)
                .containsExactly("PART 2", "COMMIT 2", "PART 2", "COMMIT 1");
    }

    @Test
    void deliversInCommitOrderAcrossConnections() throws Exception {
        database.execute(
                "CREATE TABLE counter (id INTEGER PRIMARY KEY, n INTEGER)", "INSERT INTO counter VALUES (1, 0)");
        TestApp app = start();
        Parallel.run(6, thread -> {
            for (int i = 0; i < 150; i++) {
                Runnable increment = () -> app.jdbc().update("UPDATE counter SET n = n + 1");
                if (thread % 2 == 0) {
                    increment.run();
                } else {
                    app.transaction().executeWithoutResult(status -> increment.run());
                }
            }
        });

        assertThat(app.events(RowChange.class))
                .map(change -> change.after().get("n", Integer.class))
                .isEqualTo(IntStream.rangeClosed(1, 900).boxed().toList());
    }

    @Test
    @Tag("slow")
    void deliversAMillionRowTransactionWholeInASmallHeap() throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        closing(new Jvm(
                        "128m",
                        MillionRows.class,
                        database.url(),
                        "INSERT INTO t SELECT i, "
                                + database.concat("'a row that is long enough to matter, number '", "i") + " FROM "
                                + database.numbers(1_000_000)))
                .assertSucceeds();
    }

    /** The listener waits until the write has returned, so the whole transaction has to be kept somewhere. */
    static final class MillionRows {

        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], "test.record=false");
                    Gate written = new Gate()) {
                AtomicLong next = new AtomicLong(1);
                List<Boolean> lasts = new CopyOnWriteArrayList<>();
                app.observer().subscribe(event -> {
                    if (event instanceof ChangeSet part) {
                        written.pass();
                        lasts.add(part.last());
                        part.changes().stream()
                                .map(change -> change.key().get("id", Long.class))
                                .forEach(id -> next.compareAndSet(id, id + 1));
                    }
                });
                app.execute(arguments[1]);
                written.open();

                assertThat(app.observer().awaitDelivery(Duration.ofMinutes(2))).isTrue();
                assertThat(next).hasValue(1_000_001);
                assertThat(lasts).hasSize(1000).containsOnlyOnce(true).endsWith(true);
            }
        }
    }

    @Test
    void observesATableWhoseNameEndsLikeOneOfObserversOwn() {
        database.execute("CREATE TABLE mail$inbox (id INTEGER PRIMARY KEY)");
        TestApp app = start();
        app.execute("INSERT INTO mail$inbox VALUES (1)", "DELETE FROM mail$inbox");
        assertThat(app.heardRows()).containsExactly("INSERT mail$inbox {id=1}", "DELETE mail$inbox {id=1}");
    }
}
