package dev.observer.sqlite;

import dev.observer.contract.SnapshotContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteSnapshotTest extends SnapshotContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @Override
    protected String largeText() {
        return "hex(zeroblob(500000))";
    }
}
