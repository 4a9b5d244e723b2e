package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseEvent;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.Gate;
import dev.observer.support.TestApp;

/** A transaction that is pruned while it is being read. */
public abstract class GapFixture extends ContractTest {

    /** Several pages of the log, so that a reader cannot have them all at once. */
    protected static final int ROWS = 10_000;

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

    protected String largeInsert() {
        return "INSERT INTO t SELECT i, 'a' FROM " + database.numbers(ROWS);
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

    protected void pruneAll() {
        try (TestApp ignored = start("observer.log.retention=100ms", "observer.log.max-age=200ms")) {
            TestApp.eventually(() -> assertThat(database.jdbc()
                            .queryForObject("SELECT count(*) FROM " + database.logTable(), Integer.class))
                    .isZero());
        }
    }
}
