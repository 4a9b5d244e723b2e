package dev.observer.postgres;

import dev.observer.contract.StandardSqlContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresStandardSqlTest extends StandardSqlContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
