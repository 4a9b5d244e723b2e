package dev.observer.sqlite;

import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteDurableRandomWorkTest extends SqliteRandomWorkTest {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase().durable();
    }

    @Override
    protected Object[] settings() {
        return new Object[0];
    }
}
