package dev.observer.postgres;

import dev.observer.contract.CaptureContract;
import dev.observer.contract.ListenerContract;
import dev.observer.contract.MigrationContract;
import dev.observer.contract.SchemaContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;

class PostgresContractTest {

    @Nested
    class Capturing extends CaptureContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    @Nested
    class Schemas extends SchemaContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    @Nested
    class Listeners extends ListenerContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    @Nested
    class Migrations extends MigrationContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

        @Override
        protected String user() {
            return ((PostgresDatabase) database).name();
        }
    }
}
