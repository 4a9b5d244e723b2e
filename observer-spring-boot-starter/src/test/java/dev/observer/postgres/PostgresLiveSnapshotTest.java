package dev.observer.postgres;

import dev.observer.contract.LiveSnapshotContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;

class PostgresLiveSnapshotTest extends LiveSnapshotContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected void writeUnheard(TestApp app, String statement) {
        // The table has an excluded column, and so a trigger under logical decoding too.
        database.execute("ALTER TABLE t DISABLE TRIGGER ALL", statement);
        app.observer().refreshSchema();
    }
}
