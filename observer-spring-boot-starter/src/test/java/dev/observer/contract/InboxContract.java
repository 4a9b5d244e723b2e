package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE;
import static dev.observer.support.Backend.SQLITE_ROLLBACK_JOURNAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.messaging.Inbox;
import dev.observer.support.OnDatabases;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How a duplicate and the listener of its message keep out of each other's way. */
@OnDatabases({SQLITE, SQLITE_ROLLBACK_JOURNAL, POSTGRES, LOGICAL, MYSQL})
public class InboxContract extends InboxFixture {

    @Test
    void aDuplicateDoesNotWaitForTheListener() {
        startLedger();
        Payment payment = new Payment(1, true);
        inbox.accept("a", payment);
        ledger.gate.awaitArrival();

        assertThat(inbox.accept("a", payment)).isFalse();
        for (int level : LEVELS) {
            at(level)
                    .executeWithoutResult(
                            status -> assertThat(inbox.accept("a", payment)).isFalse());
        }

        ledger.gate.open();
        app.awaitDelivery();
        assertThat(balances()).containsExactly(1, 0, 0);
        assertThat(ledger.calls).hasValue(1);
    }

    @Test
    void acceptsInADatabaseWithNoTableOnAPoolOfOne() {
        app = start("observer.tables=", "spring.datasource.hikari.maximum-pool-size=1");
        inbox = app.bean(Inbox.class);
        Payment payment = new Payment(1, false);
        app.transaction()
                .executeWithoutResult(
                        status -> assertThat(List.of(inbox.accept("a", payment), inbox.accept("a", payment)))
                                .containsExactly(true, false));
        assertThat(inbox.accept("a", payment)).isFalse();
    }
}
