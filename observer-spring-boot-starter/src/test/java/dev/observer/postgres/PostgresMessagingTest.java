package dev.observer.postgres;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.contract.MessagingContract.Note;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

@OnDatabases({POSTGRES, LOGICAL})
class PostgresMessagingTest extends ContractTest {

    static class Notes {
        final List<Note> heard = new CopyOnWriteArrayList<>();

        @OutboxListener
        void on(Note note) {
            heard.add(note);
        }
    }

    static class Careless {
        JdbcTemplate jdbc;

        @InboxListener
        void on(Note note) {
            try {
                jdbc.execute("SELECT 1 / 0");
            } catch (DataAccessException ignored) {
                // The transaction stays aborted all the same.
            }
        }
    }

    @Test
    void anInboxListenerThatSwallowsAnSqlErrorHasFailed() {
        Careless careless = new Careless();
        TestApp app = start(careless, "observer.retry.initial-delay=5ms", "observer.retry.max-attempts=2");
        careless.jdbc = app.jdbc();
        Inbox inbox = app.bean(Inbox.class);
        inbox.accept("1", new Note("a"));
        TestApp.eventually(() -> assertThat(inbox.failed()).singleElement().satisfies(failed -> {
            assertThat(failed.attempts()).isEqualTo(2);
            assertThat(failed.error()).contains("Let the database's error propagate");
        }));
    }

    @Test
    void aRoleWithNoGrantsCanNeitherForgeNorReadAMessage() {
        Notes notes = new Notes();
        TestApp app = start(notes);
        PostgresDatabase postgres = (PostgresDatabase) database;
        JdbcTemplate stranger = postgres.as(postgres.newRole("_stranger"));
        stranger.execute("NOTIFY observer, '{\"type\": \"note\", \"body\": {\"text\": \"forged\"}}'");
        assertThatThrownBy(() -> stranger.execute("SELECT * FROM " + database.messageTable("outbox")))
                .rootCause()
                .hasMessageContaining("permission denied");
        app.bean(Outbox.class).publish(new Note("real"));
        app.awaitDelivery();
        assertThat(notes.heard).containsExactly(new Note("real"));
    }
}
