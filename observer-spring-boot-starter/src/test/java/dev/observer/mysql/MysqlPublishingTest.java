package dev.observer.mysql;

import static dev.observer.support.Backend.MYSQL;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.observer.contract.PublishingContract.Note;
import dev.observer.messaging.Inbox;
import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

@OnDatabases(MYSQL)
class MysqlPublishingTest extends ContractTest {

    @Test
    void refusesAKeyThatTheConnectionsEncodingWouldChange() {
        TestApp app =
                startWithTable("spring.datasource.hikari.connection-init-sql=SET character_set_connection = latin1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.bean(Inbox.class).accept("鍵", new Note("")))
                .withMessageContaining("cannot be stored exactly");
    }
}
