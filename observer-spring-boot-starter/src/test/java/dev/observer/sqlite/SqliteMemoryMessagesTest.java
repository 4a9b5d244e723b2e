package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.codec.Adapters;
import dev.observer.internal.messaging.MemoryMessages;
import dev.observer.internal.messaging.MessageFormat;
import dev.observer.internal.messaging.Tracing;
import dev.observer.messaging.Outbox;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.junit.jupiter.api.Test;

/** The outbox in memory, beside an observed DataSource. */
class SqliteMemoryMessagesTest extends DatabaseTest {

    record Note(String text) {}

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL");
    }

    @Test
    void followsAPlainJdbcTransaction() throws SQLException {
        TestApp app = startWithTable();
        MemoryMessages messages = new MemoryMessages(new MessageFormat(
                () -> Adapters.codec(app.context().getBeanFactory(), getClass().getClassLoader()),
                () -> Tracing.NONE,
                1000));
        Outbox outbox = messages.outbox();
        try (Connection connection = app.connect()) {
            connection.setAutoCommit(false);
            outbox.publish(new Note("committed"));
            Savepoint savepoint = connection.setSavepoint();
            outbox.publish(new Note("undone"));
            connection.rollback(savepoint);
            connection.commit();
            connection.setAutoCommit(false);
            outbox.publish(new Note("rolled back"));
            connection.rollback();
        }
        assertThat(messages.published(Note.class)).containsExactly(new Note("committed"));
    }
}
