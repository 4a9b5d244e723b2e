package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.contract.MessagingContract;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

class SqliteMessagingTest extends MessagingContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @Override
    protected String table(String name) {
        return "observer$" + name;
    }

    @Override
    protected int isolation() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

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
