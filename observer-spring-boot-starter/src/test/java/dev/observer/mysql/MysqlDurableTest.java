package dev.observer.mysql;

import dev.observer.contract.DurableContract;
import dev.observer.contract.LiveSnapshotContract;
import dev.observer.contract.ParallelContract;
import dev.observer.contract.SnapshotContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("mysql")
class MysqlDurableTest {

    @Nested
    class Durables extends DurableContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected String own(String table) {
            return ((MysqlDatabase) database).own(table.equals("log") ? "observer_log" : table);
        }
    }

    @Nested
    class Snapshots extends SnapshotContract {

        @RegisterExtension
        final SlowTestsApart servers = new SlowTestsApart();

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase(servers.get());
        }

        @Override
        protected String largeText() {
            return "repeat('x', 1000000)";
        }

        @Override
        protected String largeTextType() {
            return "LONGTEXT";
        }
    }

    @Nested
    class LiveSnapshots extends LiveSnapshotContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected void writeUnheard(TestApp app, String statement) {
            ((MysqlDatabase) database).admin().batchUpdate("SET binlog_format = STATEMENT", statement);
        }
    }

    @Nested
    class InParallel extends ParallelContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }
}
