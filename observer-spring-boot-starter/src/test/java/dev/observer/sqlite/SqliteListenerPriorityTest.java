package dev.observer.sqlite;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.repository.StampingRepositories;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Gate;
import dev.observer.support.Parallel;
import dev.observer.support.Sql;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The application's transactions come before those of listeners. */
@ParameterizedClass
@ValueSource(strings = {"journal_mode=WAL", "journal_mode=DELETE", "journal_mode=WAL&transaction_mode=IMMEDIATE"})
class SqliteListenerPriorityTest extends DatabaseTest {

    @Parameter
    String options;

    private final Writers listeners = new Writers();
    private TestApp app;

    record Payment(int cents) {}

    static class Writers {
        volatile JdbcTemplate jdbc;
        volatile Runnable afterWrite = () -> {};

        @ChangeListener(tables = "stock", durable = "audit", transactional = true)
        void on(RowChange change) {
            write("audit");
        }

        @InboxListener
        void on(Payment payment) {
            write("payment");
        }

        private void write(String what) {
            jdbc.update("INSERT INTO effect VALUES (?)", what);
            afterWrite.run();
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase(options);
    }

    @BeforeEach
    void startListeners() {
        database.execute(
                "CREATE TABLE stock (n INTEGER)", "INSERT INTO stock VALUES (0)", "CREATE TABLE effect (what TEXT)");
        app = start(listeners, "observer.tables=stock", "observer.retry.max-attempts=1");
        listeners.jdbc = app.jdbc();
    }

    private int count(String what) {
        return app.jdbc().queryForObject("SELECT count(*) FROM effect WHERE what = ?", Integer.class, what);
    }

    private void readAndWrite() {
        app.transaction()
                .executeWithoutResult(status -> app.jdbc()
                        .update(
                                "UPDATE stock SET n = ?",
                                app.jdbc().queryForObject("SELECT n FROM stock", Integer.class) + 1));
    }

    @Test
    void failsNoTransactionThatReadsAndThenWrites() {
        for (int i = 0; i < 150; i++) {
            readAndWrite();
            app.bean(Inbox.class).accept("key" + i, new Payment(i));
        }

        eventually(() -> assertThat(count("audit") + " " + count("payment")).isEqualTo("150 150"));
    }

    @Test
    void aHungListenerHoldsUpNoReadAndYieldsToWrites() {
        Gate gate = closing(new Gate());
        listeners.afterWrite = gate::pass;
        app.bean(Inbox.class).accept("key", new Payment(1));
        gate.awaitArrival();

        assertThat(count("payment")).isZero();
        readAndWrite();
        app.execute("UPDATE stock SET n = n + 1");
        gate.open();

        eventually(() -> assertThat(count("audit") + " " + count("payment")).isEqualTo("2 1"));
        assertThat(app.bean(Inbox.class).find("key").orElseThrow().attempts()).isZero();
    }

    @Test
    void aListenerThatHasWrittenMoreThanThePageCacheHoldsUpNoRead() {
        Gate gate = closing(new Gate());
        listeners.afterWrite = () -> {
            app.jdbc().update("INSERT INTO effect SELECT hex(zeroblob(2000)) FROM " + database.numbers(2000));
            gate.pass();
        };
        app.bean(Inbox.class).accept("key", new Payment(1));
        gate.awaitArrival();

        assertThat(count("payment")).isZero();
        gate.open();

        eventually(() -> assertThat(count("payment")).isOne());
    }

    @Test
    void aWriteOnASecondConnectionOfTheListenersFailsWithTheRemedy() {
        listeners.afterWrite = () -> app.execute("INSERT INTO effect VALUES ('second')");

        app.bean(Inbox.class).accept("key", new Payment(1));

        eventually(() -> assertThat(app.bean(Inbox.class).failed())
                .singleElement()
                .matches(failed -> failed.error().contains("GenerationType.IDENTITY")));
    }

    @Test
    void theRepositoryHelperMakesAListenerYieldToo() {
        Gate gate = closing(new Gate());
        listeners.afterWrite = gate::pass;
        app.execute("CREATE TABLE note (id INTEGER PRIMARY KEY, v TEXT)", "UPDATE stock SET n = 1");
        gate.awaitArrival();

        app.transaction()
                .executeWithoutResult(status ->
                        app.bean(StampingRepositories.class).table("note").insert(Map.of("v", "a")));
        gate.open();

        eventually(() -> assertThat(count("audit")).isOne());
    }

    @Test
    void aLoopThatReadsAndWritesWithoutATransactionGoesOn() throws SQLException {
        Gate gate = closing(new Gate());
        listeners.afterWrite = gate::pass;
        app.execute("INSERT INTO stock VALUES (1)");
        gate.awaitArrival();

        try (Connection connection = app.connect();
                ResultSet rows = connection.createStatement().executeQuery("SELECT n FROM stock")) {
            while (rows.next()) {
                gate.open();
                Sql.run(connection, "INSERT INTO effect VALUES ('loop')");
            }
        }

        eventually(() -> assertThat(count("audit") + " " + count("loop")).isEqualTo("1 2"));
    }

    @Test
    void getsThroughBesideReadersThatAlwaysOverlap() throws Exception {
        app.execute("UPDATE stock SET n = 1", "UPDATE stock SET n = 2");

        Parallel.run(3, TestApp.TIMEOUT, thread -> {
            while (app.transaction().execute(status -> count("audit")) < 2) {
                Thread.onSpinWait();
            }
        });

        assertThat(count("audit")).isEqualTo(2);
    }

    @Test
    void whatAListenerHasCaughtDoesNotLetItsLaterWritesCommit() {
        app.execute("CREATE TABLE once (id INTEGER UNIQUE ON CONFLICT ROLLBACK)", "INSERT INTO once VALUES (1)");
        listeners.afterWrite = () -> {
            for (String sql : new String[] {"INSERT INTO once VALUES (1)", "INSERT INTO effect VALUES ('late')"}) {
                assertThat(catchThrowable(() -> app.jdbc().update(sql))).isNotNull();
            }
        };

        app.bean(Inbox.class).accept("key", new Payment(1));
        readAndWrite();

        eventually(() -> assertThat(app.consumers().list()).allMatch(status -> status.deadLetters() == 1));
        assertThat(app.bean(Inbox.class).failed().get(0).error()).contains("had been rolled back");
        assertThat(app.jdbc().queryForList("SELECT * FROM effect")).isEmpty();
    }
}
