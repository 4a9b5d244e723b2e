package dev.observer.sqlite;

import dev.observer.contract.DurableContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteDurableTest extends DurableContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @Override
    protected String own(String table) {
        return "observer_" + table;
    }
}
