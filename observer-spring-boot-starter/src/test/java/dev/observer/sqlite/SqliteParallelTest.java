package dev.observer.sqlite;

import dev.observer.contract.ParallelContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteParallelTest extends ParallelContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }
}
