package dev.observer.postgres;

import dev.observer.contract.TypedListenerContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresTypedListenerTest extends TypedListenerContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }
}
