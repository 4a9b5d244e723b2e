package dev.observer.postgres;

import dev.observer.contract.HeapContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresHeapTest extends HeapContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
