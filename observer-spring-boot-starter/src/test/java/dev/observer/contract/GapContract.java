package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DatabaseEvent;
import dev.observer.support.Ear;
import dev.observer.support.IndexListener;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** What is lost from the log is reported, on every database. */
@OnDatabases
public class GapContract extends GapFixture {

    static class PlainReader extends HalfReader {
        @ChangeListener(tables = "t", durable = "reader")
        void on(DatabaseEvent event) {
            read(event);
        }
    }

    @Test
    void pruningThatOvertakesAHalfReadTransactionIsAGap() {
        assertPruningOvertakes(new PlainReader());
    }

    @Test
    void anEntryMissingFromTheMiddleOfATransactionIsAGap() {
        startWithTable(new IndexListener()).close();
        try (TestApp writer = start("test.record=false")) {
            writer.execute(largeInsert(), "INSERT INTO t VALUES (0, 'after')");
            writer.awaitDelivery();
        }
        assertThat(database.jdbc()
                        .update("DELETE FROM " + database.logTable() + " WHERE " + database.middleOfTransaction()))
                .isOne();

        IndexListener index = new IndexListener();
        start(index).awaitDelivery();

        assertThat(index.take()).containsOnlyOnce("MISSED t").endsWith("INSERT t {id=0, v=after}");
    }

    static class Orders extends Ear {
        @ChangeListener(tables = "order_*", durable = "orders")
        void on(DatabaseEvent event) {
            hear(event);
        }
    }

    @Test
    void aGapNamesTheTablesThatWereDroppedOrRenamedWithinIt() {
        database.execute(
                "CREATE TABLE order_dropped (id INTEGER)",
                "CREATE TABLE order_kept (id INTEGER)",
                "CREATE TABLE order_renamed (id INTEGER)");
        start(new Orders()).close();
        try (TestApp writer = start()) {
            writer.execute("DROP TABLE order_dropped", "ALTER TABLE order_renamed RENAME TO archive");
            writer.awaitDelivery();
        }
        pruneAll();

        Orders orders = new Orders();
        start(orders);

        orders.expect("MISSED order_dropped order_kept order_renamed");
    }
}
