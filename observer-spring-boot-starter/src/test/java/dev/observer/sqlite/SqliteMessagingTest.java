package dev.observer.sqlite;

import static dev.observer.support.Backend.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.MessagingContract.Note;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

@OnDatabases(SQLITE)
class SqliteMessagingTest extends ContractTest {

    static class Careless {
        JdbcTemplate jdbc;

        @InboxListener
        void on(Note note) {
            try {
                jdbc.execute("INSERT OR ROLLBACK INTO t VALUES (1, 'a'), (1, 'b')");
            } catch (DataAccessException ignored) {
                // The transaction is gone all the same.
            }
        }
    }

    @Test
    void anInboxListenerThatSwallowsARollbackHasFailed() {
        Careless careless = new Careless();
        TestApp app = startWithTable(careless, "observer.retry.max-attempts=1");
        careless.jdbc = app.jdbc();
        Inbox inbox = app.bean(Inbox.class);
        inbox.accept("1", new Note("a"));
        TestApp.eventually(() -> assertThat(inbox.failed())
                .singleElement()
                .satisfies(failed -> assertThat(failed.error()).contains("Let the database's error propagate")));
    }
}
