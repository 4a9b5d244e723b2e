package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.SnapshotSignal;
import dev.observer.contract.LiveSnapshotContract.Cache;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteConnection;

@OnDatabases(SQLITE)
class SqliteLiveSnapshotTest extends ContractTest {

    static class SignalsAlone {
        @ChangeListener(tables = "t")
        void on(SnapshotSignal signal) {}
    }

    @Test
    void triesAgainWhenTheRowsCannotBeReadAndAddsNothingToTheFile() throws SQLException {
        Cache cache = new Cache();
        TestApp app = startWithTable(
                cache,
                "spring.datasource.hikari.maximum-pool-size=1",
                "spring.datasource.hikari.connection-timeout=250");
        cache.expect("STARTED t", "FINISHED t");
        try (Connection only = app.connect()) {
            Sql.run(only.unwrap(SQLiteConnection.class), "INSERT INTO t VALUES (1, 'a')");
            app.awaitDelivery();
            Sql.run(only, "INSERT INTO t VALUES (2, 'b')");
            app.awaitDelivery();
            assertThat(cache.take()).isEmpty();
        }
        cache.expect("STARTED t", "SNAPSHOT t {id=1, v=a}", "SNAPSHOT t {id=2, v=b}", "FINISHED t");
        assertThat(database.jdbc().queryForList("SELECT name FROM sqlite_master", String.class))
                .containsExactly("t");
    }

    @Test
    void refusesASignalThatWouldNeverCome() {
        assertThatThrownBy(() -> start(SignalsAlone.class)).rootCause().hasMessageContaining("snapshot = true");
    }
}
