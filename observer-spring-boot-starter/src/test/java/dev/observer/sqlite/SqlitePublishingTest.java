package dev.observer.sqlite;

import dev.observer.contract.PublishingContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqlitePublishingTest extends PublishingContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }
}
