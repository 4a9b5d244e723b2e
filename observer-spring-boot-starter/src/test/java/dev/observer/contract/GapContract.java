package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.Ear;
import dev.observer.support.Gate;
import dev.observer.support.IndexListener;
import dev.observer.support.TestApp;
import org.junit.jupiter.api.Test;

/** What is lost from the log is reported, on every database. */
public abstract class GapContract extends DatabaseTest {

    /** Several pages of the log, so that a reader cannot have them all at once. */
    private static final int ROWS = 10_000;

    private String largeInsert() {
        return "INSERT INTO t SELECT i, 'a' FROM " + database.numbers(ROWS);
    }

    /** The table of the log, as SQL. */
    protected abstract String log();

    /** A condition for one row of the log that is neither the first nor the last of the large transaction. */
    protected abstract String inTheMiddle();

    /** It stops at the first part that it is given. */
    public static class HalfReader extends Ear {
        final Gate gate = new Gate();

        protected void read(DatabaseEvent event) {
            if (!(event instanceof RowChange)) {
                gate.pass();
                hear(event);
            }
        }
    }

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

    protected void assertPruningOvertakes(HalfReader reader) {
        TestApp app = startWithTable(reader, "test.record=false");
        closing(reader.gate);
        app.execute(largeInsert());
        reader.gate.awaitArrival();
        pruneAll();

        reader.gate.open();

        TestApp.eventually(() -> assertThat(reader.events()).map(TestApp::text).contains("MISSED t"));
        assertThat(reader.take()).startsWith("PART 1000").doesNotContain("COMMIT 1000");
        app.execute("INSERT INTO t VALUES (0, 'after')");
        TestApp.eventually(() -> assertThat(reader.take()).contains("COMMIT 1"));
    }

    @Test
    void anEntryMissingFromTheMiddleOfATransactionIsAGap() {
        startWithTable(new IndexListener()).close();
        try (TestApp writer = start("test.record=false")) {
            writer.execute(largeInsert(), "INSERT INTO t VALUES (0, 'after')");
            writer.awaitDelivery();
        }
        assertThat(database.jdbc().update("DELETE FROM " + log() + " WHERE " + inTheMiddle()))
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

    private void pruneAll() {
        try (TestApp ignored = start("observer.log.retention=100ms", "observer.log.max-age=200ms")) {
            TestApp.eventually(
                    () -> assertThat(database.jdbc().queryForObject("SELECT count(*) FROM " + log(), Integer.class))
                            .isZero());
        }
    }
}
