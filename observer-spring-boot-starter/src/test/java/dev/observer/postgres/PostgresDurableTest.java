package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.contract.DurableContract;
import dev.observer.support.Gate;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

class PostgresDurableTest extends DurableContract {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected String own(String table) {
        if (PostgresServer.LOGICAL && table.equals("log")) {
            awaitRelayed();
            return "observer.tx";
        }
        return "observer." + table;
    }

    /** A trigger's entry is in the log as soon as it is committed, and the contract counts on that. */
    private void awaitRelayed() {
        Long barrier = database.jdbc().queryForObject("SELECT observer.send_barrier()", Long.class);
        TestApp.eventually(() -> assertThat(
                        database.jdbc().queryForObject("SELECT observer.is_relayed(?)", Boolean.class, barrier))
                .isTrue());
    }

    @Override
    protected void forgetOtherRetentions() {
        database.execute("DELETE FROM observer.claim WHERE retention > '1 minute'");
    }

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
