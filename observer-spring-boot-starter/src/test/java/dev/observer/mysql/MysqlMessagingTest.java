package dev.observer.mysql;

import dev.observer.contract.MessagingContract;
import dev.observer.contract.OperatingContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import java.sql.Connection;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("mysql")
class MysqlMessagingTest {

    @Nested
    class Messages extends MessagingContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected String table(String name) {
            return ((MysqlDatabase) database).own("observer$" + name);
        }

        @Override
        protected int isolation() {
            return Connection.TRANSACTION_REPEATABLE_READ;
        }
    }

    @Nested
    class Operating extends OperatingContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }
}
