package dev.observer.mysql;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Gate;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** MySQL can end a transactional listener's transaction, and go on in a new one. */
@Tag("mysql")
class MysqlListenerTransactionTest extends DatabaseTest {

    private final Audit audit = new Audit();
    private TestApp app;

    static class Audit {
        final AtomicInteger caught = new AtomicInteger();
        volatile JdbcTemplate jdbc;
        volatile Runnable bestEffort;

        @ChangeListener(tables = "t", durable = "audit", transactional = true)
        void on(RowChange change) {
            jdbc.update("INSERT INTO audit VALUES ('before')");
            try {
                bestEffort.run();
            } catch (DataAccessException onlyStatistics) {
                caught.incrementAndGet();
            }
            jdbc.update("INSERT INTO audit VALUES ('after')");
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    @BeforeEach
    void startAudit() {
        database.execute(
                "CREATE TABLE audit (what TEXT)",
                "CREATE TABLE statistic (id INTEGER PRIMARY KEY, n INTEGER)",
                "INSERT INTO statistic SELECT i, 0 FROM " + database.numbers(50));
        app = startWithTable(audit, "observer.tables=t", "observer.retry.initial-delay=10ms");
        audit.jdbc = app.jdbc();
    }

    @Test
    void aCaughtDeadlockFailsTheCall() throws SQLException {
        Gate gate = closing(new Gate());
        audit.bestEffort = () -> {
            app.jdbc().update("UPDATE statistic SET n = n + 1 WHERE id = 1");
            gate.pass();
            app.jdbc().update("UPDATE statistic SET n = n + 1 WHERE id = 2");
        };
        try (Connection larger = database.connect()) {
            Sql.run(larger, "BEGIN", "UPDATE statistic SET n = n + 1 WHERE id >= 2");
            app.execute("INSERT INTO t VALUES (1, 'a')");
            gate.awaitArrival();
            gate.open();
            Sql.run(larger, "UPDATE statistic SET n = n + 1 WHERE id = 1", "COMMIT");
        }

        assertAuditedOnce();
        assertThat(audit.caught).hasValue(1);
    }

    @Test
    void aCaughtErrorThatLeavesTheTransactionAloneDoesNot() {
        audit.bestEffort = () -> app.jdbc().update("INSERT INTO statistic VALUES (1, 0)");
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertAuditedOnce();
        assertThat(audit.caught).hasValue(1);
    }

    @Test
    void aStatementThatCommitsDoesNot() {
        audit.bestEffort = () -> app.jdbc().execute("TRUNCATE TABLE statistic");
        app.execute("INSERT INTO t VALUES (1, 'a')");

        assertAuditedOnce();
    }

    private void assertAuditedOnce() {
        eventually(() -> assertThat(app.jdbc().queryForList("SELECT what FROM audit", String.class))
                .containsExactly("before", "after"));
    }
}
