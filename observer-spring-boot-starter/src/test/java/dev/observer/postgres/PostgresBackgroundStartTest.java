package dev.observer.postgres;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.Outage;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;

/** A database that answers only after start-up, and then does not let Observer install. */
class PostgresBackgroundStartTest extends DatabaseTest {

    static class Durable extends Ear {
        @ChangeListener(tables = "t", durable = "new")
        void on(RowChange change) {
            hear(change);
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    private TestApp startRefused(Object setting) throws Exception {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY)", "CREATE SCHEMA observer", "CREATE TABLE observer.taken ()");
        Outage outage = closing(Outage.of(database));
        TestApp app = closing(new TestApp(outage.url(), "observer.startup=background", setting));
        outage.end();
        eventually(() -> assertThat(app.bean(HealthIndicator.class).health(true).toString())
                .startsWith("DOWN")
                .contains("holds other things already"));
        return app;
    }

    @Test
    void letsTheApplicationWriteAndGivesLiveListenersAGap() throws Exception {
        TestApp app = startRefused("observer.tables=t");
        app.execute("INSERT INTO t VALUES (1)");

        database.execute("DROP SCHEMA observer CASCADE");

        assertThat(app.heardRows()).containsExactly("MISSED t");
    }

    @Test
    void refusesWritesThatADurableListenerWouldLose() throws Exception {
        Durable durable = new Durable();
        TestApp app = startRefused(durable);
        assertThat(app.jdbc().queryForList("SELECT * FROM t")).isEmpty();
        assertThatThrownBy(() -> app.execute("INSERT INTO t VALUES (1)"))
                .hasMessageContainingAll("may only be read", "Choose another prefix");

        database.execute("DROP SCHEMA observer CASCADE");
        app.execute("INSERT INTO t VALUES (2)");

        durable.expect("INSERT t {id=2}");
    }
}
