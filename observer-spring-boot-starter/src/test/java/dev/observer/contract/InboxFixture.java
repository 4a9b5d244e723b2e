package dev.observer.contract;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.Gate;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ObjectUtils;

/** An inbox whose listener credits accounts. */
public abstract class InboxFixture extends ContractTest {

    protected static final List<Integer> LEVELS = List.of(
            TRANSACTION_READ_UNCOMMITTED,
            TRANSACTION_READ_COMMITTED,
            TRANSACTION_REPEATABLE_READ,
            TRANSACTION_SERIALIZABLE);

    protected final Ledger ledger = new Ledger();

    protected TestApp app;

    protected Inbox inbox;

    /** The listener waits at its gate, after it has credited a payment that is {@code held}. */
    public record Payment(int account, boolean held) {}

    public static class Ledger {
        public final Gate gate = new Gate();
        public final AtomicInteger calls = new AtomicInteger();
        JdbcTemplate jdbc;

        @InboxListener
        void on(Payment payment) {
            calls.incrementAndGet();
            jdbc.update("UPDATE account SET balance = balance + 1 WHERE id = ?", payment.account());
            if (payment.held()) {
                gate.pass();
            }
        }
    }

    protected void startLedger(Object... settings) {
        database.execute(
                "CREATE TABLE account (id INTEGER PRIMARY KEY, balance INTEGER)",
                "INSERT INTO account VALUES (1, 0), (2, 0), (3, 0)");
        app = start(ObjectUtils.addObjectToArray(settings, ledger));
        ledger.jdbc = app.jdbc();
        inbox = app.bean(Inbox.class);
        closing(ledger.gate);
    }

    protected TransactionTemplate at(int level) {
        TransactionTemplate transaction = app.transaction();
        transaction.setIsolationLevel(level);
        return transaction;
    }

    protected List<Integer> balances() {
        return database.jdbc().queryForList("SELECT balance FROM account ORDER BY id", Integer.class);
    }

    @Override
    protected TestDatabase newDatabase() {
        return super.newDatabase().withSnapshotIsolation();
    }
}
