package dev.observer.sqlite;

import dev.observer.contract.MessagingContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.sql.Connection;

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
}
