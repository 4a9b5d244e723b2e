package dev.observer.sqlite;

import dev.observer.contract.CaptureContract;
import dev.observer.contract.ListenerContract;
import dev.observer.contract.MigrationContract;
import dev.observer.contract.SchemaContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;

class SqliteContractTest {

    @Nested
    class Capturing extends CaptureContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
        }
    }

    @Nested
    class Schemas extends SchemaContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
        }
    }

    @Nested
    class Listeners extends ListenerContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase();
        }
    }

    @Nested
    class Migrations extends MigrationContract {
        @Override
        protected TestDatabase newDatabase() {
            // With foreign keys on, Flyway's clean sends each DROP behind a PRAGMA, and the driver runs only the
            // PRAGMA.
            return new SqliteDatabase("foreign_keys=off");
        }

        @Override
        protected String user() {
            return "anyone";
        }
    }
}
