package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The triggers while no instance runs. */
class PostgresUnreadLogTest extends PostgresTest {

    private static final String TRIGGERS = "observer.postgres.capture=triggers";
    private static final String RETENTION_PASSES = "UPDATE observer.demand SET until = '-infinity', grace = '0'";
    private static final String MAX_AGE_PASSES = RETENTION_PASSES + ", durable_until = '-infinity'";

    static class Audit {
        final List<Object> ids = Collections.synchronizedList(new ArrayList<>());

        @ChangeListener(tables = "t", durable = "audit")
        void on(RowChange change) {
            ids.add(change.key().get("id"));
        }
    }

    @Test
    void theyStopAfterTheRetentionAndTheNextStartGivesAGapForTheTablesWrittenTo() {
        database.execute("CREATE TABLE bulk (id int)", "CREATE TABLE idle (id int)");
        TestApp first = startWithTable(TRIGGERS, "observer.postgres.bulk-tables=bulk");
        Position position = first.observer().currentPosition();
        first.close();
        database.execute(
                RETENTION_PASSES,
                "INSERT INTO t VALUES (1), (2)",
                "WITH a AS (DELETE FROM t) INSERT INTO bulk VALUES (1), (2)",
                "TRUNCATE t");
        assertThat(count("observer.log")).isZero();
        assertThat(count("observer.missed")).isEqualTo(2);

        TestApp app = start(TRIGGERS);
        app.execute("INSERT INTO t VALUES (3, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=3, v=a}");
        assertThat(app.observer().changesSince(position, 10).events())
                .map(TestApp::text)
                .containsExactlyInAnyOrder("MISSED t", "MISSED bulk", "INSERT t {id=3, v=a}");
    }

    @Test
    void theyGoOnForADurableConsumerUntilTheMaximumAge() {
        startWithTable(TRIGGERS, new Audit()).close();
        database.execute(RETENTION_PASSES, "INSERT INTO t VALUES (1)");
        database.execute(MAX_AGE_PASSES, "INSERT INTO t VALUES (2)");

        Audit audit = new Audit();
        start(TRIGGERS, audit).awaitState("audit", DurableConsumers.State.PAUSED, "no instance had run");

        assertThat(audit.ids).hasSize(1);
    }

    @Test
    void theGapWaitsForAnOpenTransactionThatWasNotLogged() throws SQLException {
        startWithTable(TRIGGERS).close();
        database.execute(MAX_AGE_PASSES, "INSERT INTO t VALUES (1)");
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN; INSERT INTO t VALUES (2)");
            TestApp app = start(TRIGGERS);
            assertThat(app.heard()).isEmpty();

            statement.execute("COMMIT");
            assertThat(heardAfterCheck(app)).containsExactly("MISSED t");
        }
    }
}
