package dev.observer.sqlite;

import dev.observer.contract.InboxContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;

class SqliteInboxTest {

    @Nested
    class InWalMode extends InboxContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase("journal_mode=WAL");
        }
    }

    @Nested
    class WithARollbackJournal extends InboxContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase("journal_mode=DELETE");
        }
    }
}
