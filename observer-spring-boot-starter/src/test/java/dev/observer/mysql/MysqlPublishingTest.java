package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.observer.contract.PublishingContract;
import dev.observer.messaging.Inbox;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("mysql")
class MysqlPublishingTest extends PublishingContract {
    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    @Test
    void refusesAKeyThatTheConnectionsEncodingWouldChange() {
        TestApp app =
                startWithTable("spring.datasource.hikari.connection-init-sql=SET character_set_connection = latin1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.bean(Inbox.class).accept("鍵", new Note("")))
                .withMessageContaining("cannot be stored exactly");
    }
}
