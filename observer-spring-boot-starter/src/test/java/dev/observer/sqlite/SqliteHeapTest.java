package dev.observer.sqlite;

import dev.observer.contract.HeapContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteHeapTest extends HeapContract {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }
}
