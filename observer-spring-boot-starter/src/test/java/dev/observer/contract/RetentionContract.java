package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static dev.observer.support.Backend.POSTGRES;
import static dev.observer.support.Backend.SQLITE_DURABLE;
import static org.awaitility.Awaitility.await;

import dev.observer.Position;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Instances that disagree on how long the log is kept. */
@OnDatabases({SQLITE_DURABLE, POSTGRES, LOGICAL, MYSQL})
class RetentionContract extends ContractTest {

    record Note(String text) {}

    static class Mail {
        @OutboxListener(durable = "mail")
        void on(Note note) {}
    }

    @Test
    void theLongestRetentionKeepsChangesAndMessages() {
        startWithTable(new Mail(), "observer.log.retention=1h").close();
        TestApp brief = start(new Mail(), "observer.log.retention=100ms");
        Position before = brief.observer().currentPosition();
        brief.execute("INSERT INTO t VALUES (1, 'a')");
        brief.bean(Outbox.class).publish(new Note("kept"));
        brief.awaitDelivery();

        await().during(Duration.ofSeconds(1)).until(() -> !isPruned(brief, before) && messages() == 1);

        database.forgetOtherRetentions();
        await().until(() -> isPruned(brief, before) && messages() == 0);
    }

    private static boolean isPruned(TestApp app, Position position) {
        return app.observer().changesSince(position, 1).tooOld();
    }

    private int messages() {
        return database.jdbc().queryForObject("SELECT count(*) FROM " + database.messageTable("outbox"), Integer.class);
    }
}
