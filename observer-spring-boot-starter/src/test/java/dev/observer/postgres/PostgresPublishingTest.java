package dev.observer.postgres;

import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.PublishingContract.Note;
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
}
