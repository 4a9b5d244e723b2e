package dev.observer.postgres;

import dev.observer.contract.KillContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;

class PostgresKillTest extends KillContract {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected void expireHold() {
        database.execute("DO $$ BEGIN DELETE FROM observer.lease; EXCEPTION WHEN undefined_table THEN NULL; END $$");
    }
}
