package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.support.Gate;
import dev.observer.support.OnDatabases;
import dev.observer.support.Parallel;
import dev.observer.support.ServerDatabase;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The inbox where several transactions write at once, which SQLite does not allow. */
@OnDatabases({POSTGRES, LOGICAL, MYSQL})
public class ServerInboxContract extends InboxFixture {

    private void credit(int account) {
        app.jdbc().update("UPDATE account SET balance = balance + 1 WHERE id = ?", account);
    }

    private void awaitCompleted(String key) {
        TestApp.eventually(() -> assertThat(database.jdbc()
                        .queryForList(
                                "SELECT state FROM " + database.messageTable("inbox") + " WHERE "
                                        + database.quote("key") + " = ?",
                                String.class,
                                key))
                .containsExactly("COMPLETED"));
    }

    /** As JPA does, it puts its work off until the commit. */
    static class Deferring {
        final Gate gate = new Gate();

        @InboxListener
        void on(Payment payment) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    gate.pass();
                }
            });
        }
    }

    @Test
    void aDuplicateDoesNotWaitForWhatTheListenerPutOffUntilItsCommit() {
        Deferring listener = new Deferring();
        app = startWithTable(listener);
        closing(listener.gate);
        inbox = app.bean(Inbox.class);
        Payment payment = new Payment(1, false);
        inbox.accept("a", payment);
        listener.gate.awaitArrival();
        for (int level : LEVELS) {
            assertThat(supplyAsync(() -> at(level).<Boolean>execute(status -> inbox.accept("a", payment))))
                    .succeedsWithin(TestApp.TIMEOUT)
                    .isEqualTo(false);
        }
        listener.gate.open();
        awaitCompleted("a");
    }

    @Test
    void aDuplicatesOpenTransactionHoldsUpNoMessage() {
        startLedger();
        inbox.accept("a", new Payment(1, true));
        ledger.gate.awaitArrival();
        inbox.accept("b", new Payment(2, false));
        at(Connection.TRANSACTION_SERIALIZABLE).executeWithoutResult(status -> {
            assertThat(List.of(inbox.accept("a", new Payment(1, true)), inbox.accept("b", new Payment(2, false))))
                    .containsOnly(false);
            ledger.gate.open();
            awaitCompleted("a");
            awaitCompleted("b");
        });
        assertThat(balances()).containsExactly(1, 1, 0);
    }

    @Test
    void aDuplicateThatWaitedForItsOriginalKeepsItsTransactionAndHoldsUpNoOtherMessage() {
        startLedger();
        for (int level : LEVELS) {
            String key = "k" + level;
            AtomicReference<CompletableFuture<Void>> duplicate = new AtomicReference<>();
            app.transaction().executeWithoutResult(original -> {
                inbox.accept(key, new Payment(1, false));
                duplicate.set(runAsync(() -> at(level).executeWithoutResult(status -> {
                    app.jdbc().queryForList("SELECT balance FROM account WHERE id = 3");
                    credit(3);
                    assertThat(inbox.accept(key, new Payment(1, false))).isFalse();
                    supplyAsync(
                                    () -> inbox.accept("after " + key, new Payment(2, false)),
                                    work -> new Thread(work).start())
                            .join();
                    awaitCompleted("after " + key);
                })));
                TestApp.eventually(() -> assertThat(((ServerDatabase) database).isInboxInsertWaiting())
                        .isTrue());
            });
            duplicate.get().join();
            awaitCompleted(key);
        }
        assertThat(balances()).containsExactly(4, 4, 4);
        assertThat(ledger.calls).hasValue(8);
    }

    @Test
    void aDuplicateOutsideATransactionIsFalseOnASerializablePool() {
        startLedger("spring.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE");
        CompletableFuture<Boolean> duplicate = app.transaction().execute(status -> {
            inbox.accept("a", new Payment(1, false));
            CompletableFuture<Boolean> waiting = supplyAsync(() -> inbox.accept("a", new Payment(1, false)));
            TestApp.eventually(() -> assertThat(((ServerDatabase) database).isInboxInsertWaiting())
                    .isTrue());
            return waiting;
        });
        assertThat(duplicate.join()).isFalse();
    }

    @Test
    void aRealDeadlockIsReportedAsOne() throws Exception {
        startLedger();
        Phaser bothHaveOne = new Phaser(2);
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        Parallel.run(
                2,
                thread -> failures.add(catchThrowable(() -> app.transaction().executeWithoutResult(status -> {
                    inbox.accept("k" + thread, new Payment(1, false));
                    bothHaveOne.arriveAndAwaitAdvance();
                    inbox.accept("k" + (1 - thread), new Payment(1, false));
                }))));
        assertThat(failures)
                .filteredOn(Objects::nonNull)
                .singleElement()
                .isInstanceOf(PessimisticLockingFailureException.class);
    }

    @Test
    void anAttemptCommitsNothingIfAnotherInstanceHasCompletedItsMessage() {
        startLedger();
        inbox.accept("a", new Payment(1, true));
        ledger.gate.awaitArrival();
        database.execute("UPDATE " + database.messageTable("inbox") + " SET state = 'COMPLETED', due_at = "
                + System.currentTimeMillis());
        ledger.gate.open();
        inbox.accept("b", new Payment(2, false));
        awaitCompleted("b");
        assertThat(balances()).containsExactly(0, 1, 0);
        assertThat(inbox.find("a")).map(Inbox.Receipt::attempts).contains(0);
    }
}
