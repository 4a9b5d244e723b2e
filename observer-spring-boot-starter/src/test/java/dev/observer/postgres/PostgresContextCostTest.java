package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeContext;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** Counts what a context sends to the server. */
class PostgresContextCostTest extends PostgresTest {
    private static final String SETTING = ".context = ";

    @Test
    void aContextCostsOneStatementPerTransactionAndNoneWhenUnused() throws Exception {
        Relay relay = closing(new Relay(postgres().server()));
        database.execute(TABLE);
        TestApp app = closing(new TestApp(
                postgres().urlVia(relay.port()) + "&sslmode=disable",
                "observer.tables=t",
                "spring.datasource.hikari.maximum-pool-size=1"));
        writeTwice(app, 10);
        app.execute("INSERT INTO t VALUES (1)");
        assertThat(relay.count(SETTING)).isZero();

        try (ChangeContext ignored = ChangeContext.with("user", "a")) {
            writeTwice(app, 20);
        }
        assertThat(relay.count(SETTING)).isEqualTo(1);

        writeTwice(app, 30);
        app.execute("INSERT INTO t VALUES (2)");
        assertThat(relay.count(SETTING)).isEqualTo(1);
    }

    private static void writeTwice(TestApp app, int id) {
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("INSERT INTO t VALUES (?)", id);
            app.jdbc().update("INSERT INTO t VALUES (?)", id + 1);
        });
    }
}
