package dev.observer.sqlite;

import dev.observer.contract.KillContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteKillTest extends KillContract {
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }
}
