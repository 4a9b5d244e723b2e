package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.contract.MessagingContract;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

class PostgresMessagingTest extends MessagingContract {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected String table(String name) {
        return "observer.observer$" + name;
    }

    @Override
    protected int isolation() {
        return Connection.TRANSACTION_REPEATABLE_READ;
    }

    static class Notes {
        final List<Note> heard = new CopyOnWriteArrayList<>();

        @OutboxListener
        void on(Note note) {
            heard.add(note);
        }
    }

    @Test
    void aRoleWithNoGrantsCanNeitherForgeNorReadAMessage() {
        Notes notes = new Notes();
        TestApp app = start(notes);
        PostgresDatabase postgres = (PostgresDatabase) database;
        JdbcTemplate stranger = postgres.as(postgres.newRole("_stranger"));
        stranger.execute("NOTIFY observer, '{\"type\": \"note\", \"body\": {\"text\": \"forged\"}}'");
        assertThatThrownBy(() -> stranger.execute("SELECT * FROM " + table("outbox")))
                .rootCause()
                .hasMessageContaining("permission denied");
        app.bean(Outbox.class).publish(new Note("real"));
        app.awaitDelivery();
        assertThat(notes.heard).containsExactly(new Note("real"));
    }
}
