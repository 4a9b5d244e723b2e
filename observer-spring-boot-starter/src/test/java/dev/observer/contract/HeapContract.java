package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.observer.CatchUp;
import dev.observer.ChangeContext;
import dev.observer.ChangeContextProvider;
import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.NonRetryableException;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Jvm;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Contexts have a limit, and what is within the limits fits a heap of 128 MB however much of it there is. */
@OnDatabases
public class HeapContract extends ContractTest {
    private static final String LARGE = "x".repeat(15_000);
    private static final String INSERT_10_000 = "INSERT INTO t SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + %d, ''"
            + " FROM digit a, digit b, digit c, digit e";

    @Test
    void refusesAContextAbove16KbWithTheOuterOnesCounted() {
        TestApp app = startWithTable();
        assertThatIllegalArgumentException().isThrownBy(() -> ChangeContext.with("a", "é".repeat(8192)));
        try (ChangeContext outer = ChangeContext.with("a", LARGE)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ChangeContext.with("b", LARGE))
                    .withMessageContaining("16 KB");
            try (ChangeContext hiding = ChangeContext.with("a", "y".repeat(16_383))) {
                app.execute("INSERT INTO t VALUES (1, '')");
            }
        }
        assertThat(app.events(RowChange.class))
                .extracting(RowChange::context)
                .containsExactly(Map.of("a", "y".repeat(16_383)));
    }

    @Test
    void refusesAWriteThatAProviderTakesPastTheLimitAndKeepsNothingOfIt() throws Exception {
        AtomicReference<Map<String, String>> provided = new AtomicReference<>(Map.of());
        ChangeContextProvider provider = provided::get;
        TestApp app = startWithTable(provider);
        for (boolean autoCommit : List.of(true, false)) {
            try (Connection connection = app.connect();
                    PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, '')");
                    ChangeContext ignored = ChangeContext.with("a", LARGE)) {
                provided.set(Map.of("b", LARGE));
                assertThat(Sql.column(connection, "SELECT id FROM t")).isEmpty();
                connection.setAutoCommit(autoCommit);
                insert.setInt(1, 1);
                assertThatIllegalArgumentException().isThrownBy(insert::execute).withMessageContaining("16 KB");
                insert.addBatch();
                assertThatIllegalArgumentException().isThrownBy(insert::executeBatch);

                provided.set(Map.of());
                insert.setInt(1, 2);
                insert.addBatch();
                assertThat(insert.executeBatch()).hasSize(1);
                connection.setAutoCommit(true);
            }
            assertThat(database.jdbc().queryForList("SELECT id FROM t", Integer.class))
                    .containsExactly(2);
            database.execute("DELETE FROM t");
        }
    }

    @Test
    void rowsShareAnEqualContext() {
        TestApp app = startWithTable(Counting.class);
        List<String> values = List.of("a", "b", "a", "b");
        app.transaction().executeWithoutResult(status -> {
            for (int i = 0; i < values.size(); i++) {
                try (ChangeContext ignored = ChangeContext.with("k", LARGE + values.get(i))) {
                    app.jdbc().update("INSERT INTO t VALUES (?, ''), (?, '')", 2 * i, 2 * i + 1);
                }
            }
        });
        List<RowChange> rows = app.events(RowChange.class);
        assertThat(rows)
                .extracting(row -> row.context().get("k").substring(LARGE.length()))
                .containsExactly("a", "a", "b", "b", "a", "a", "b", "b");
        assertThat(rows.get(5).context()).isSameAs(rows.get(0).context());
    }

    static class Counting {
        final AtomicInteger rows = new AtomicInteger();

        @ChangeListener(tables = "t", durable = "counting")
        void on(RowChange change) {
            if (LARGE.equals(change.context().get("k"))) {
                rows.incrementAndGet();
            }
        }
    }

    static final class BulkWriter {
        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], Counting.class)) {
                try (ChangeContext ignored = ChangeContext.with("k", LARGE)) {
                    app.execute(INSERT_10_000.formatted(0), INSERT_10_000.formatted(10_000));
                }
                assertThat(app.events(RowChange.class).size()).isEqualTo(20_000);
                TestApp.eventually(
                        () -> assertThat(app.bean(Counting.class).rows).hasValue(20_000));
            }
        }
    }

    @Test
    @Tag("slow")
    void aBulkWriteUnderALargeContextFitsTheHeap() throws Exception {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
                "CREATE TABLE digit (d INTEGER)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
        runInSmallHeap(BulkWriter.class);
    }

    record Export(String text) {}

    static class Mailer {
        final AtomicInteger handled = new AtomicInteger();
        volatile boolean repaired;

        @OutboxListener(durable = "mail")
        void sent(Export report) {
            if (!repaired) {
                throw new NonRetryableException("refused");
            }
            handled.incrementAndGet();
        }

        @InboxListener
        void received(Export report) {
            sent(report);
        }
    }

    static final class Operator {
        private static final int LETTERS = 50;

        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], "observer.tables=", "logging.level.root=off", Mailer.class)) {
                for (int i = 0; i < LETTERS; i++) {
                    Export report = new Export("x".repeat(3_000_000));
                    app.bean(Outbox.class).publish(report);
                    app.bean(Inbox.class).accept("key" + i, report);
                    app.awaitDelivery();
                }
                List<String> names = List.of("mail", "inbox");
                for (String name : names) {
                    TestApp.eventually(
                            () -> assertThat(app.status(name).deadLetters()).isEqualTo(LETTERS));
                    List<DurableConsumers.DeadLetter> letters = app.consumers().deadLetters(name);
                    assertThat(letters)
                            .hasSize(LETTERS)
                            .allMatch(letter -> letter.events().size() == 1);
                    assertThat(app.consumers().deadLetters(name, letters.get(9).id(), 5))
                            .extracting(DurableConsumers.DeadLetter::id)
                            .isEqualTo(letters.subList(10, 15).stream()
                                    .map(DurableConsumers.DeadLetter::id)
                                    .toList());
                }
                app.bean(Mailer.class).repaired = true;
                names.forEach(app.consumers()::retry);
                TestApp.eventually(
                        () -> assertThat(app.bean(Mailer.class).handled).hasValue(2 * LETTERS));
            }
        }
    }

    @Test
    @Tag("slow")
    void deadLettersThatExceedTheHeapAreListedAndRetried() throws Exception {
        runInSmallHeap(Operator.class);
    }

    static final class Client {
        public static void main(String[] arguments) {
            try (TestApp app = new TestApp(arguments[0], Counting.class)) {
                Position position = Position.parse(arguments[1]);
                int events = 0;
                CatchUp missed;
                do {
                    missed = app.observer().changesSince(position, 10_000, "t");
                    events += missed.events().size();
                    position = missed.position();
                } while (missed.hasMore());
                assertThat(events).isEqualTo(2500);
            }
        }
    }

    @Test
    @Tag("slow")
    void aClientCatchesUpOnMoreThanTheHeapHolds() throws Exception {
        TestApp app = startWithTable(Counting.class);
        Position start = app.observer().currentPosition();
        for (int i = 0; i < 2500; i += 5) {
            String text = "x".repeat(60_000);
            app.jdbc()
                    .update(
                            "INSERT INTO t VALUES (?, ?), (?, ?), (?, ?), (?, ?), (?, ?)",
                            i,
                            text,
                            i + 1,
                            text,
                            i + 2,
                            text,
                            i + 3,
                            text,
                            i + 4,
                            text);
            app.events();
        }
        app.close();
        runInSmallHeap(Client.class, start.toString());
    }

    private void runInSmallHeap(Class<?> main, String argument) throws Exception {
        try (Jvm jvm = new Jvm("128m", main, database.url(), argument)) {
            jvm.assertSucceeds();
        }
    }

    private void runInSmallHeap(Class<?> main) throws Exception {
        runInSmallHeap(main, "");
    }
}
