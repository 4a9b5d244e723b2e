package dev.observer.sqlite;

import dev.observer.contract.StandardSqlContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;

class SqliteStandardSqlTest extends StandardSqlContract {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }
}
