package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.Operation;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Durable listeners that hear their own writes. */
@OnDatabases
public class FeedbackContract extends ContractTest {

    static class Audit {
        final AtomicInteger ids = new AtomicInteger();
        volatile JdbcTemplate jdbc;
        int rowsPerChange;

        @ChangeListener(tables = "*", durable = "audit", transactional = true)
        void on(RowChange change) {
            for (int i = 0; i < rowsPerChange; i++) {
                jdbc.update("INSERT INTO audit VALUES (?)", ids.incrementAndGet());
            }
        }

        @ChangeListener(tables = "audit", durable = "bystander")
        void onAudit(RowChange change) {
            assertThat(change.context()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void pausesAListenerThatOnlyFeedsItselfAndNoOther(int rowsPerChange) {
        database.execute("CREATE TABLE audit (id INTEGER PRIMARY KEY)");
        Audit audit = new Audit();
        audit.rowsPerChange = rowsPerChange;
        TestApp app = startWithTable(audit, "test.record=false");
        audit.jdbc = app.jdbc();

        app.execute("INSERT INTO t VALUES (1, 'a')");

        app.awaitState("audit", DurableConsumers.State.PAUSED, "audit]", "excludeTables");
        app.awaitDelivery();
        app.awaitState("bystander", DurableConsumers.State.ACTIVE);
        assertThat(audit.ids.get()).isLessThan(10_000);

        audit.rowsPerChange = 0;
        app.consumers().resume("audit");
        eventually(() -> assertThat(app.status("audit").lag()).isZero());
        app.awaitState("audit", DurableConsumers.State.ACTIVE);
    }

    static class TwoAudits {
        final AtomicInteger ids = new AtomicInteger();
        volatile JdbcTemplate jdbc;

        @ChangeListener(tables = "*", excludeTables = "ping", durable = "ping")
        void ping(RowChange change) {
            jdbc.update("INSERT INTO ping VALUES (?)", ids.incrementAndGet());
        }

        @ChangeListener(tables = "*", excludeTables = "pong", durable = "pong")
        void pong(RowChange change) {
            jdbc.update("INSERT INTO pong VALUES (?)", ids.incrementAndGet());
        }
    }

    @Test
    void pausesOneOfTwoListenersThatOnlyFeedEachOther() {
        database.execute("CREATE TABLE ping (id INTEGER PRIMARY KEY)", "CREATE TABLE pong (id INTEGER PRIMARY KEY)");
        TwoAudits audits = new TwoAudits();
        TestApp app = startWithTable(audits, "test.record=false");
        audits.jdbc = app.jdbc();

        app.execute("INSERT INTO t VALUES (1, 'a')");

        eventually(() ->
                assertThat(app.consumers().list()).anyMatch(status -> status.state() == DurableConsumers.State.PAUSED));
    }

    static class Workflow {
        volatile JdbcTemplate jdbc;

        @ChangeListener(tables = "job", durable = "workflow")
        void on(RowChange change) {
            if (change.operation() != Operation.DELETE) {
                jdbc.update(
                        "UPDATE job SET step = step + 1 WHERE id = ? AND step < 12",
                        change.key().get("id"));
            }
        }
    }

    @Test
    void goesOnMovingRowsThroughTheirStates() {
        database.execute("CREATE TABLE job (id INTEGER PRIMARY KEY, step INTEGER)");
        Workflow workflow = new Workflow();
        TestApp app = start(workflow);
        workflow.jdbc = app.jdbc();

        app.execute("INSERT INTO job SELECT i, 0 FROM " + database.numbers(30));

        eventually(() -> assertThat(app.jdbc().queryForObject("SELECT min(step) FROM job", Integer.class))
                .isEqualTo(12));
        app.awaitDelivery();
        app.awaitState("workflow", DurableConsumers.State.ACTIVE);
    }
}
