package dev.observer.mysql;

import dev.observer.contract.CaptureContract;
import dev.observer.contract.ListenerContract;
import dev.observer.contract.MigrationContract;
import dev.observer.contract.SchemaContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("mysql")
class MysqlContractTest {

    @Nested
    class Capturing extends CaptureContract {

        @RegisterExtension
        final SlowTestsApart servers = new SlowTestsApart();

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase(servers.get());
        }
    }

    @Nested
    class Schemas extends SchemaContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase().with("allowMultiQueries=true");
        }
    }

    @Nested
    class Listeners extends ListenerContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }
    }

    @Nested
    class Migrations extends MigrationContract {

        @Override
        protected TestDatabase newDatabase() {
            return new MysqlDatabase();
        }

        @Override
        protected String user() {
            return ((MysqlDatabase) database).name();
        }

        @Override
        protected String undoneByAFailure() {
            return "DELETE FROM item";
        }
    }
}
