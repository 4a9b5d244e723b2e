package dev.observer.postgres;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;
import dev.observer.test.CachedContextsContract;

class PostgresCachedContextsTest extends CachedContextsContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
