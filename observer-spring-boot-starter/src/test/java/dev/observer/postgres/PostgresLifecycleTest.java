package dev.observer.postgres;

import dev.observer.ChangeListener;
import dev.observer.DatabaseEvent;
import dev.observer.contract.DeployContract;
import dev.observer.contract.FeedbackContract;
import dev.observer.contract.GapContract;
import dev.observer.contract.OutageContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PostgresLifecycleTest {

    @Nested
    class Deploys extends DeployContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    static class TransactionalReader extends GapContract.HalfReader {
        @ChangeListener(tables = "t", durable = "reader", transactional = true)
        void on(DatabaseEvent event) {
            read(event);
        }
    }

    @Nested
    class Gaps extends GapContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

        @Override
        protected String log() {
            return PostgresServer.LOGICAL ? "observer.tx" : "observer.log";
        }

        @Override
        protected String inTheMiddle() {
            // A relayed transaction's middle is in another table, from which LogicalStreamTest deletes.
            return PostgresServer.LOGICAL ? "entries > 0" : "new = '(5000,a)'";
        }

        /** On SQLite such a listener holds the write lock, and so keeps pruning out. */
        @Test
        void pruningThatOvertakesATransactionalListenerIsAGap() {
            assertPruningOvertakes(new TransactionalReader());
        }
    }

    @Nested
    class Outages extends OutageContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

        @Override
        protected AutoCloseable refuseDeadLetters() {
            database.execute("ALTER TABLE observer.dead_letter ADD CONSTRAINT refuse CHECK (false)");
            return () -> database.execute("ALTER TABLE observer.dead_letter DROP CONSTRAINT refuse");
        }
    }

    @Nested
    class Feedback extends FeedbackContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }
}
