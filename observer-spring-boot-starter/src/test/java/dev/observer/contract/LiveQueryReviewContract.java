package dev.observer.contract;

import static dev.observer.contract.LiveQueryContract.FIRST;
import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What changes a live query's result without a write. */
@OnDatabases
public class LiveQueryReviewContract extends ContractTest {

    private static final String OFTEN = "observer.schema-check-interval=100ms";

    private final List<List<String>> results = new CopyOnWriteArrayList<>();

    @Test
    void followsAViewThatAnotherClientRedefines() {
        database.execute(
                "CREATE TABLE other (v TEXT)",
                "INSERT INTO other VALUES ('first')",
                "CREATE VIEW shown AS SELECT 'none' AS v");
        TestApp app = startWithTable("observer.tables=t", OFTEN);
        app.observer().watch("SELECT v FROM shown", List.of(), FIRST, results::add, betweenTheStatements -> {});

        database.execute("DROP VIEW shown", "CREATE VIEW shown AS SELECT v FROM other");
        eventually(() -> assertThat(results).last().isEqualTo(List.of("first")));
        app.execute("UPDATE other SET v = 'second'");
        eventually(() -> assertThat(results).last().isEqualTo(List.of("second")));
    }

    @Test
    void runsAgainAsTimePassesIfAViewReadsTheClock() {
        database.execute("CREATE VIEW clock AS SELECT CURRENT_TIMESTAMP AS v");
        TestApp app = startWithTable(OFTEN);
        app.observer().watch("SELECT v FROM clock", List.of(), FIRST, results::add);

        eventually(() -> assertThat(results).hasSizeGreaterThan(2));
    }
}
