package dev.observer.sqlite;

import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import dev.observer.test.CachedContextsContract;

class SqliteCachedContextsTest extends CachedContextsContract {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }
}
