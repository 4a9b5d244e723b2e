package dev.observer.postgres;

import dev.observer.contract.SnapshotContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresSnapshotTest extends SnapshotContract {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected String largeText() {
        return "repeat('x', 1000000)";
    }
}
