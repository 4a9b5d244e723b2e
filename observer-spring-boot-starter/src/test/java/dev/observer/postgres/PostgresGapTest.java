package dev.observer.postgres;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;

import dev.observer.ChangeListener;
import dev.observer.DatabaseEvent;
import dev.observer.contract.GapFixture;
import dev.observer.support.OnDatabases;
import org.junit.jupiter.api.Test;

@OnDatabases({POSTGRES, LOGICAL})
class PostgresGapTest extends GapFixture {

    static class TransactionalReader extends HalfReader {
        @ChangeListener(tables = "t", durable = "reader", transactional = true)
        void on(DatabaseEvent event) {
            read(event);
        }
    }

    /** On SQLite such a listener holds the write lock, and so keeps pruning out. */
    @Test
    void pruningThatOvertakesATransactionalListenerIsAGap() {
        assertPruningOvertakes(new TransactionalReader());
    }
}
