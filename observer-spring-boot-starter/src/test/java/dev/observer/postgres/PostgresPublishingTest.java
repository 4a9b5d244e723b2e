package dev.observer.postgres;

import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.PublishingContract.Note;
import dev.observer.contract.PublishingContract.Notes;
import dev.observer.messaging.Outbox;
import dev.observer.messaging.OutboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

@OnDatabases(POSTGRES)
class PostgresPublishingTest extends ContractTest {

    static class Screen {
        final List<String> texts = new CopyOnWriteArrayList<>();

        @OutboxListener
        void on(Note note) {
            texts.add(note.text());
        }
    }

    @Test
    void aLiveListenerGetsALatestValueAlthoughTheConnectionWasCut() {
        Screen screen = new Screen();
        TestApp app = start(screen);
        for (String text : List.of("a", "b", "c")) {
            app.bean(Outbox.class).publishLatest("key", new Note(text));
            app.awaitDelivery();
            database.jdbc()
                    .queryForList("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                            + " WHERE datname = current_database() AND application_name = 'observer-state'");
        }
        assertThat(screen.texts).containsExactly("a", "b", "c");
    }

    @Test
    void messagesFromAServerWithALongerWalComeBeforeNewOnes() {
        Screen screen = new Screen();
        TestApp first = start(screen);
        first.bean(Outbox.class).publish("order", new Note("placed"));
        first.bean(Outbox.class).publish("order", new Note("paid"));
        database.execute("UPDATE observer.observer$outbox SET seq = seq + 1000000000000");

        start().bean(Outbox.class).publish("order", new Note("cancelled"));
        first.awaitDelivery();
        Notes notes = new Notes();
        start(notes);

        TestApp.eventually(() -> assertThat(notes.texts).containsExactly("placed", "paid", "cancelled"));
        assertThat(screen.texts).isEqualTo(notes.texts);
    }
}
