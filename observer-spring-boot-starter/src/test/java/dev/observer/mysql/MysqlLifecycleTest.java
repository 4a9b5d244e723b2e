package dev.observer.mysql;

import dev.observer.contract.DeployContract;
import dev.observer.contract.FeedbackContract;
import dev.observer.contract.GapContract;
import dev.observer.contract.KillContract;
import dev.observer.contract.OutageContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("mysql")
class MysqlLifecycleTest {

    @Nested
    class Deploys extends DeployContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class Gaps extends GapContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected String log() {
            return ((MysqlDatabase) database).own("observer_log");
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
            return new MysqlDatabase();
        }

        @Override
        protected AutoCloseable refuseDeadLetters() {
            String alter = "ALTER TABLE " + ((MysqlDatabase) database).own("dead_letter");
            database.execute(alter + " ADD CONSTRAINT refuse CHECK (due < 0)");
            return () -> database.execute(alter + " DROP CONSTRAINT refuse");
        }
    }

    @Nested
    class Kills extends KillContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected void expireHold() {
            if (database.jdbc().queryForList("SHOW DATABASES").toString().contains("_observer")) {
                database.execute("DELETE FROM " + ((MysqlDatabase) database).own("lease"));
            }
        }
    }

    @Nested
    class Feedback extends FeedbackContract {
        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }
}
