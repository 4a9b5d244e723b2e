package dev.observer.sqlite;

import dev.observer.contract.DeployContract;
import dev.observer.contract.FeedbackContract;
import dev.observer.contract.GapContract;
import dev.observer.contract.OutageContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;

class SqliteLifecycleTest {

    private static final String SHARED = "journal_mode=WAL&busy_timeout=20000";

    @Nested
    class Deploys extends DeployContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase(SHARED);
        }
    }

    @Nested
    class Gaps extends GapContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase(SHARED);
        }

        @Override
        protected String log() {
            return "observer_log";
        }

        @Override
        protected String inTheMiddle() {
            return "part = 1";
        }
    }

    @Nested
    class Outages extends OutageContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase(SHARED);
        }

        @Override
        protected AutoCloseable refuseDeadLetters() {
            database.execute(
                    "CREATE TRIGGER refuse BEFORE INSERT ON observer_dead_letter BEGIN SELECT RAISE(ABORT, 'refused'); END");
            return () -> database.execute("DROP TRIGGER refuse");
        }
    }

    @Nested
    class Feedback extends FeedbackContract {
        @Override
        protected TestDatabase newDatabase() {
            return new SqliteDatabase(SHARED);
        }
    }
}
