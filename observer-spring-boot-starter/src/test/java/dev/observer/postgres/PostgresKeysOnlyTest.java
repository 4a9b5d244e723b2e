package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Of a keys-only table, the log holds only the key, unless someone wants more. */
class PostgresKeysOnlyTest extends PostgresTest {

    @Test
    void logsOnlyKeysUntilAnotherInstanceWantsRows() throws SQLException {
        TestApp keys = startWithTable("observer.keys-only=t", NO_CHECKS);
        keys.execute("INSERT INTO t VALUES (1, 'hush')", "ALTER TABLE t ADD w TEXT");
        database.execute("ALTER TABLE t RENAME id TO n", "UPDATE t SET w = 'hush'");
        List<DatabaseEvent> events = keys.events();
        assertThat(events)
                .filteredOn(RowChange.class::isInstance)
                .extracting(event -> ((RowChange) event).key().toString())
                .containsExactly("{id=1}", "{n=1}");
        assertThat(events).extracting(TestApp::text).contains("ALTERED t [id, v, w]");
        assertThat(count("observer.log l WHERE l::text LIKE '%hush%'")).isZero();

        keys.observer().refreshSchema();
        Connection early = closing(database.connect());
        Sql.run(early, "BEGIN", "INSERT INTO t VALUES (2, 'hush')");
        TestApp rows = start(NO_CHECKS);
        Sql.run(early, "COMMIT", "INSERT INTO t VALUES (3, 'c')");
        assertThat(rows.heard()).containsExactly("MISSED t", "INSERT t {n=3, v=c, w=null}");
        assertThat(keys.heardRows()).containsExactly("INSERT t", "INSERT t");
    }

    @Test
    void aReplicaStillGetsWholeRows() {
        PostgresDatabase target = closing(new PostgresDatabase());
        target.execute(TABLE);
        TestApp app = startWithTable(
                "observer.keys-only=t", "observer.replicas.r.url=" + target.url(), "observer.replicas.r.tables=t");
        app.awaitDelivery();
        app.execute("INSERT INTO t VALUES (1, 'whole')");
        app.awaitDelivery();
        assertThat(target.jdbc().queryForList("SELECT v FROM t", String.class)).containsExactly("whole");
        assertThat(count("observer.log WHERE new LIKE '%whole%'")).isOne();
    }
}
