package dev.observer.postgres;

import dev.observer.contract.OperatingContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresOperatingTest extends OperatingContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
