package dev.observer.postgres;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

@OnDatabases({POSTGRES, LOGICAL})
class PostgresDurableTest extends ContractTest {

    static class Ledger {
        final Gate gate = new Gate();
        JdbcTemplate jdbc;

        @ChangeListener(tables = "t", durable = "ledger", transactional = true)
        void on(RowChange change) {
            jdbc.update("INSERT INTO ledger VALUES (?)", change.key().get("id"));
            gate.pass();
        }
    }

    @Test
    void aDeposedInstanceCannotMoveTheCursorOrKeepItsWrites() {
        database.execute("CREATE TABLE ledger (id INTEGER)");
        Ledger deposed = new Ledger();
        TestApp one = startWithTable(deposed, "observer.tables=t");
        deposed.jdbc = one.jdbc();
        closing(deposed.gate);
        one.execute("INSERT INTO t VALUES (1, 'a')");
        deposed.gate.awaitArrival();

        Ledger successor = new Ledger();
        successor.jdbc = start(successor, "observer.tables=t").jdbc();
        TestApp.eventually(() -> {
            database.execute("UPDATE observer.lease SET until = '-infinity'");
            assertThat(database.jdbc().queryForObject("SELECT token FROM observer.consumer", Integer.class))
                    .isGreaterThan(1);
        });
        successor.gate.awaitArrival();
        deposed.gate.open();
        one.close();
        assertThat(database.jdbc().queryForList("SELECT id FROM ledger", Integer.class))
                .isEmpty();

        successor.gate.open();
        TestApp.eventually(() -> assertThat(database.jdbc().queryForList("SELECT id FROM ledger", Integer.class))
                .containsExactly(1));
    }
}
