package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.messaging.Outbox;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Test;

class PostgresMessageOrderTest extends DatabaseTest {

    record Note(String text) {}

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Test
    void aRunningInstanceNumbersMessagesAfterThoseOfAServerWithMoreWal() {
        TestApp app = startWithTable();
        Outbox outbox = app.bean(Outbox.class);
        outbox.publish(new Note("kept"));

        // One transaction, so that nobody can notice the restore before the message is stored.
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().update("UPDATE " + database.messageTable("outbox") + " SET seq = seq + 1000000000000000");
            app.jdbc().update("UPDATE observer.marker SET epoch = 0");
            outbox.publish(new Note("before the new epoch"));
        });
        TestApp.eventually(() -> assertThat(app.jdbc().queryForObject("SELECT epoch FROM observer.marker", Long.class))
                .isNotZero());
        outbox.publish(new Note("after it"));

        assertThat(app.jdbc()
                        .queryForList(
                                "SELECT body::json ->> 'text' FROM " + database.messageTable("outbox")
                                        + " ORDER BY seq",
                                String.class))
                .containsExactly("kept", "before the new epoch", "after it");
    }
}
