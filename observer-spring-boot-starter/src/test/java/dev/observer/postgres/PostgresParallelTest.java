package dev.observer.postgres;

import dev.observer.contract.ParallelContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresParallelTest extends ParallelContract {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
