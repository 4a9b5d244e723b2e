package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.DurableConsumers;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;

/** Instances that declare one durable listener differently, on every database. */
@ExtendWith(OutputCaptureExtension.class)
@OnDatabases
public class DeployContract extends ContractTest {

    static class Release extends Ear {
        void note(DatabaseEvent event) {
            if (!(event instanceof ChangeSet)) {
                hear(event);
            }
        }
    }

    static class OneTable extends Release {
        @ChangeListener(tables = "a", durable = "sync")
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    static class TwoTables extends Release {
        @ChangeListener(
                tables = {"a", "b"},
                durable = "sync")
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    static class OneTableCopy extends Release {
        @ChangeListener(tables = "a", durable = "sync", snapshot = true)
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    static class TwoTableCopy extends Release {
        @ChangeListener(
                tables = {"a", "b"},
                durable = "sync",
                snapshot = true)
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    static class ReorderedCopy extends Release {
        @ChangeListener(
                tables = {"b", "a"},
                durable = "sync",
                snapshot = true)
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    @BeforeEach
    void createTables() {
        database.execute("CREATE TABLE a (id INTEGER PRIMARY KEY)", "CREATE TABLE b (id INTEGER PRIMARY KEY)");
    }

    private TestApp deploy(Release release) {
        return start(release, "observer.tables=");
    }

    /** Returns once the instance runs the listener and has stored its cursor. */
    private TestApp deployAndRun(Release release) {
        TestApp app = deploy(release);
        app.execute("INSERT INTO a VALUES (1)");
        release.expect("INSERT a {id=1}");
        TestApp.eventually(() -> assertThat(app.status("sync").lag()).isZero());
        return app;
    }

    @Test
    void anOldInstanceDoesNotMoveTheCursorPastAnAddedTable() {
        TestApp old = deployAndRun(new OneTable());
        TwoTables next = new TwoTables();
        deploy(next);

        old.execute("INSERT INTO b VALUES (2)", "INSERT INTO a VALUES (3)");

        next.expect("INSERT b {id=2}", "INSERT a {id=3}");
    }

    @Test
    void theNewReleaseTakesTheSnapshotOfAnAddedTable() {
        database.execute("INSERT INTO b VALUES (1)");
        OneTableCopy old = new OneTableCopy();
        deploy(old);
        old.expect("STARTED a", "FINISHED a");

        TwoTableCopy next = new TwoTableCopy();
        deploy(next);

        next.expect("STARTED a b", "SNAPSHOT b {id=1}", "FINISHED a b");
        assertThat(old.take()).isEmpty();
    }

    static class PerTableCopy extends Release {
        @ChangeListener(tables = "a, b", durable = "sync", snapshot = true, perTable = true)
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    @Test
    void aListenerThatClearsPerTableIsSentOnlyTheAddedTableAndKeepsItsBacklog() {
        try (TestApp old = deploy(new OneTableCopy())) {
            old.awaitDelivery();
            old.consumers().pause("sync");
            old.execute("INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (2)");
        }

        PerTableCopy next = new PerTableCopy();
        deploy(next).consumers().resume("sync");

        next.expect("INSERT a {id=1}", "STARTED b", "SNAPSHOT b {id=2}", "FINISHED b");
    }

    /** What a release does between its start and being ready. */
    static class WarmUp implements ApplicationRunner {
        private final Runnable work;

        WarmUp(Runnable work) {
            this.work = work;
        }

        @Override
        public void run(ApplicationArguments arguments) {
            work.run();
        }
    }

    @Test
    void theOldReleaseRunsItUntilTheNewIsReadyWhichThenHearsWhatThatPassedOver() {
        OneTable old = new OneTable();
        TestApp app = deployAndRun(old);
        TwoTables next = new TwoTables();

        start(next, "observer.tables=", new WarmUp(() -> {
            app.execute("INSERT INTO b VALUES (2)", "INSERT INTO a VALUES (3)");
            old.expect("INSERT a {id=3}");
            app.awaitDelivery();
        }));
        app.execute("INSERT INTO a VALUES (4)");

        next.expect("INSERT b {id=2}", "INSERT a {id=4}");
    }

    static class Newcomer {
        @ChangeListener(tables = "b", durable = "newcomer")
        void on(RowChange change) {}
    }

    static class BrokenBean implements SmartInitializingSingleton {
        @Autowired
        JdbcTemplate jdbc;

        @Override
        public void afterSingletonsInstantiated() {
            jdbc.execute("SELECT no_such_column FROM a");
        }
    }

    @Test
    void aStartUpThatFailsTakesNothingOverAndLeavesNoConsumer() {
        OneTableCopy old = new OneTableCopy();
        TestApp app = deploy(old);
        old.expect("STARTED a", "FINISHED a");
        TwoTableCopy next = new TwoTableCopy();

        for (Object cause : List.of(BrokenBean.class, new WarmUp(() -> app.execute("SELECT no_such_column FROM a")))) {
            assertThatException()
                    .isThrownBy(() -> start(next, new Newcomer(), cause, "observer.tables="))
                    .withStackTraceContaining("no_such_column");
            assertThat(app.consumers().list())
                    .map(DurableConsumers.Status::name)
                    .containsExactly("sync");
        }

        app.execute("INSERT INTO a VALUES (1)");
        old.expect("INSERT a {id=1}");
        assertThat(next.take()).isEmpty();
    }

    @Test
    void aRollBackTakesTheListenerOver() {
        TestApp withdrawn = deployAndRun(new TwoTables());
        OneTable old = new OneTable();
        TestApp app = deploy(old);
        withdrawn.close();

        app.execute("INSERT INTO b VALUES (2)", "INSERT INTO a VALUES (3)");

        old.expect("INSERT a {id=3}");
    }

    @Test
    void anOldInstanceGoesOnAfterAnAbandonedDeployAndTheNextAttemptHearsOfTheGap() {
        OneTable old = new OneTable();
        TestApp app = deployAndRun(old);
        deploy(new TwoTables()).close();

        app.execute("INSERT INTO b VALUES (2)", "INSERT INTO a VALUES (3)");
        TestApp.eventually(() -> assertThat(app.status("sync").lag()).isZero());
        assertThat(old.take()).containsOnly("INSERT a {id=3}");
        app.close();

        TwoTables next = new TwoTables();
        deploy(next);
        next.expect("MISSED b");
    }

    @Test
    void aReleaseThatReturnsAfterARollBackHearsOfTheGap() {
        deployAndRun(new TwoTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        TwoTables next = new TwoTables();
        deploy(next);
        next.expect("MISSED b");
    }

    static class ThreeTables extends Release {
        @ChangeListener(
                tables = {"a", "b", "c"},
                durable = "sync")
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    @Test
    void aTableThatWasLeftOutIsRememberedOverSeveralDeploysAndReportedOnce() {
        database.execute("CREATE TABLE c (id INTEGER PRIMARY KEY)");
        deployAndRun(new TwoTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        passOver("INSERT INTO b VALUES (3)");
        ThreeTables next = new ThreeTables();
        try (TestApp app = deploy(next)) {
            next.expect("MISSED b");
            app.awaitDelivery();
        }
        ThreeTables again = new ThreeTables();
        deploy(again).execute("INSERT INTO b VALUES (4)");
        again.expect("INSERT b {id=4}");
    }

    static class RowsOfTwoTables extends Ear {
        @ChangeListener(
                tables = {"a", "b"},
                durable = "sync")
        void on(RowChange change) {
            hear(change);
        }
    }

    @Test
    void aReturningListenerWithNoMethodForGapsGoesOnWithAWarning() {
        deployAndRun(new TwoTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        RowsOfTwoTables next = new RowsOfTwoTables();
        TestApp app = start(next, "observer.tables=");
        app.execute("INSERT INTO b VALUES (3)");
        next.expect("INSERT b {id=3}");
        app.awaitState("sync", DurableConsumers.State.ACTIVE, "may have been missed", "other tables");
        app.consumers().retry("sync");
        TestApp.eventually(() -> assertThat(app.status("sync").reason()).isNull());
    }

    @Test
    void aTableThatReturnsBringsAGapThoughTheCursorHasNotMoved() {
        deployAndRun(new TwoTables()).close();
        start(new OneTable(), "observer.tables=", "observer.consumers.exclude=sync")
                .close();
        TwoTables next = new TwoTables();
        deploy(next);
        next.expect("MISSED b");
    }

    static class AllTables extends Release {
        @ChangeListener(tables = "*", durable = "sync")
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    @Test
    void aPatternThatReturnsInPartBringsAGap() {
        deployAndRun(new AllTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        TwoTables next = new TwoTables();
        deploy(next);
        next.expect("MISSED b");
    }

    @Test
    void aTableThatAPatternHasCoveredMeanwhileBringsNoGap() {
        deployAndRun(new OneTable()).close();
        try (TestApp wide = deploy(new AllTables())) {
            wide.execute("INSERT INTO a VALUES (2)");
            wide.awaitDelivery();
        }
        OneTable back = new OneTable();
        deploy(back).execute("INSERT INTO a VALUES (3)");
        back.expect("INSERT a {id=3}");
    }

    static class MostTables extends Release {
        @ChangeListener(tables = "*", excludeTables = "audit_*", durable = "sync")
        void on(DatabaseEvent event) {
            note(event);
        }
    }

    @Test
    void aTableThatReturnsUnderAPatternWithOtherExclusionsBringsAGap() {
        deployAndRun(new TwoTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        MostTables next = new MostTables();
        deploy(next);
        next.expect("MISSED b");
    }

    @Test
    void liftingTheApplicationsExclusionOfATableBringsAGap() {
        deployAndRun(new AllTables()).close();
        for (String excluded : List.of("b, other", "b")) {
            AllTables narrowed = new AllTables();
            try (TestApp app = start(narrowed, "observer.tables=", "observer.exclude-tables=" + excluded)) {
                app.execute("INSERT INTO b SELECT count(*) FROM b", "INSERT INTO a SELECT max(id) + 1 FROM a");
                app.awaitDelivery();
                assertThat(narrowed.take()).singleElement().asString().startsWith("INSERT a");
            }
        }
        AllTables next = new AllTables();
        deploy(next);
        next.expect("MISSED b");
    }

    static class GapsOfOneTable extends RowsOfTwoTables {
        @ChangeListener(tables = "b", durable = "sync")
        void on(ChangesMissed gap) {
            hear(gap);
        }
    }

    @Test
    void aMethodForSomeTablesGapsIsToldToo() {
        deployAndRun(new TwoTables()).close();
        passOver("INSERT INTO b VALUES (2)");
        GapsOfOneTable next = new GapsOfOneTable();
        TestApp app = start(next, "observer.tables=");
        app.awaitState("sync", DurableConsumers.State.ACTIVE, "may have been missed");
        assertThat(next.take()).singleElement().asString().startsWith("MISSED b");
    }

    /** Runs the release with one table until its cursor is past the write. */
    private void passOver(String write) {
        try (TestApp app = deploy(new OneTable())) {
            app.execute(write, "INSERT INTO a SELECT max(id) + 1 FROM a");
            app.awaitDelivery();
        }
    }

    /** Otherwise it could take the listener from a release that has only just started. */
    @Test
    void anOldInstanceBeginsItsWaitAnewWithEachDeploy(CapturedOutput output) {
        OneTable old = new OneTable();
        TestApp app = deployAndRun(old);
        deploy(new TwoTables()).close();
        TestApp.eventually(() -> assertThat(output).contains("leaves it to that one"));
        app.execute("INSERT INTO a VALUES (2)");

        long lastDeploy = System.nanoTime();
        start(new TwoTableCopy(), "observer.tables=", "observer.consumers.exclude=sync")
                .close();

        old.expect("INSERT a {id=2}");
        assertThat(Duration.ofNanos(System.nanoTime() - lastDeploy)).isGreaterThan(Duration.ofMillis(4500));
    }

    @Test
    void twoApplicationsWithOneNameGetAWarningAndNoFight(CapturedOutput output) {
        OneTableCopy first = new OneTableCopy();
        TestApp app = deploy(first);
        first.expect("STARTED a", "FINISHED a");
        TwoTableCopy second = new TwoTableCopy();
        deploy(second);

        TestApp.eventually(() -> assertThat(output).contains("give each its own name"));
        app.execute("INSERT INTO a VALUES (1)");

        TestApp.eventually(() -> assertThat(second.events())
                .map(TestApp::text)
                .containsOnlyOnce("STARTED a b")
                .anyMatch(text -> text.endsWith("a {id=1}")));
        assertThat(first.take()).isEmpty();
        assertThat(output.getAll()).containsOnlyOnce("\"sync\" has the tables [a] and snapshots here");
    }

    @Test
    void warnsOfAnUnknownConsumerInTheSettingsAndOfAMaxAgeWithoutAUnit(CapturedOutput output) {
        start(
                        new OneTable(),
                        "observer.retry.consumers.synk.max-attempts=3",
                        "observer.retry.consumers.sync.max-attempts=3",
                        "observer.consumers.exclude=mail*",
                        "observer.log.max-age=30000")
                .awaitDelivery();
        assertThat(output)
                .contains(
                        "observer.retry.consumers has \"synk\"",
                        "Did you mean \"sync\"?",
                        "observer.consumers.exclude has \"mail*\"",
                        "observer.log.max-age is 30000ms")
                .doesNotContain("has \"sync\"");
    }

    @Test
    void tablesInAnotherOrderAreNoChange() {
        TwoTableCopy before = new TwoTableCopy();
        try (TestApp app = deploy(before)) {
            app.awaitDelivery();
            before.expect("STARTED a b", "FINISHED a b");
        }

        ReorderedCopy after = new ReorderedCopy();
        TestApp app = deploy(after);
        app.awaitDelivery();
        app.execute("INSERT INTO b VALUES (1)");

        after.expect("INSERT b {id=1}");
    }
}
