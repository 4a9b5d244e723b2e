package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.CatchUp;
import dev.observer.ChangeContext;
import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.support.Mirror;
import dev.observer.support.TestApp;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.system.CapturedOutput;

/** {@link PostgresWriteOrderTest} has their order. */
class PostgresBulkTablesTest extends PostgresTest {

    private static final String TRIGGERS = "observer.postgres.capture=triggers";
    private static final String BULK = "observer.postgres.bulk-tables=T";
    private static final String PACKS = "observer.log WHERE kind IN ('i', 'u', 'd')";

    private final Mirror mirror = new Mirror();

    private static String insert(int from, int to) {
        return "INSERT INTO t (id) SELECT generate_series(" + from + ", " + to + ")";
    }

    private List<RowChange> assertCopied(TestApp app) {
        List<DatabaseEvent> events = app.events();
        events.forEach(mirror::apply);
        mirror.assertEquals(app.jdbc(), "t");
        return changes(events);
    }

    private static List<RowChange> changes(List<DatabaseEvent> events) {
        return events.stream()
                .filter(RowChange.class::isInstance)
                .map(RowChange.class::cast)
                .toList();
    }

    @Test
    void eachKindOfStatementIsLoggedInAFewEntriesThatCanBeResumedAnywhere() {
        TestApp app = startWithTable(TRIGGERS, BULK);
        Position position = app.observer().currentPosition();
        app.transaction()
                .executeWithoutResult(status -> app.jdbc()
                        .batchUpdate(
                                insert(1, 2100),
                                "UPDATE t SET v = id || ')(\"\\,' WHERE id <= 50",
                                insert(2090, 2110) + " ON CONFLICT (id) DO UPDATE SET v = ''",
                                "DELETE FROM t WHERE id BETWEEN 20 AND 2000"));

        List<RowChange> live = assertCopied(app);
        assertThat(count("observer.log")).isEqualTo(6);
        List<DatabaseEvent> paged = new ArrayList<>();
        CatchUp page;
        do {
            page = app.observer().changesSince(position, 333);
            paged.addAll(page.events());
            position = page.position();
        } while (page.hasMore());
        assertThat(changes(paged))
                .map(RowChange::id)
                .doesNotHaveDuplicates()
                .containsExactlyElementsOf(live.stream().map(RowChange::id).toList());
    }

    @Test
    void aStatementIsPackedAlsoAfterOneThatNeededNotes() {
        database.execute("CREATE TABLE u (id int)");
        TestApp app = startWithTable(TRIGGERS, BULK);
        app.transaction()
                .executeWithoutResult(status -> app.jdbc()
                        .batchUpdate(
                                "WITH a AS (INSERT INTO u VALUES (1)) " + insert(1, 2),
                                "UPDATE t SET v = 'a'",
                                insert(3, 9),
                                "DELETE FROM u"));

        assertThat(assertCopied(app)).map(TestApp::text).endsWith("DELETE u {id=1}");
        assertThat(count(PACKS)).isEqualTo(3);
    }

    @Test
    void rowsKeepTheirContextAndTheirShapeAcrossAnotherClientsDdl() {
        TestApp app = startWithTable(TRIGGERS, BULK, NO_CHECKS);
        try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
            app.execute(insert(1, 2), "UPDATE t SET v = 'a'");
        }
        database.execute("ALTER TABLE t DROP v, ADD r int DEFAULT 7");
        app.execute("UPDATE t SET r = r + 1");

        List<RowChange> changes = app.events(RowChange.class);
        assertThat(changes.subList(0, 4))
                .allSatisfy(change -> assertThat(change.context()).containsEntry("user", "ann"));
        assertThat(changes.subList(4, 6))
                .map(change -> change.before().asMap() + " " + change.after().asMap())
                .containsExactly("{id=1, r=7} {id=1, r=8}", "{id=2, r=7} {id=2, r=8}");
    }

    @Test
    void aTableJoinsAndLeavesTheListWhileInstancesRun() {
        TestApp old = startWithTable(TRIGGERS);
        old.execute(insert(1, 3));
        start(TRIGGERS, BULK).close();
        old.execute(insert(4, 6));
        database.execute("DELETE FROM observer.claim WHERE bulk <> '{}'");
        old.observer().refreshSchema();
        old.execute(insert(7, 9), "DELETE FROM t WHERE id < 3");

        assertCopied(old);
        assertThat(count(PACKS)).isEqualTo(1);
        old.execute("TRUNCATE t");
        assertCopied(old);
    }

    @Test
    void underValidateATableJoinsTheListWhenADbaMends(CapturedOutput output) {
        startWithTable(TRIGGERS).close();
        TestApp app = start(TRIGGERS, BULK, "observer.postgres.install=validate");
        assertThat(output).contains("row by row", "mend_all()");

        database.execute(insert(1, 3), "SELECT observer.mend_all()", insert(4, 6));

        assertCopied(app);
        assertThat(count(PACKS)).isEqualTo(1);
    }

    @Test
    void anotherClientsInheritanceIsAGapAndBringsTheRowTriggerBack() {
        TestApp app = startWithTable(TRIGGERS, BULK, NO_CHECKS, "observer.tables=t");
        database.execute(insert(1, 1), "CREATE TABLE p (id int)", "ALTER TABLE t INHERIT p", "UPDATE p SET id = 2");
        assertThat(heardAfterCheck(app)).endsWith("MISSED t");

        database.execute("DELETE FROM p");
        assertThat(app.heard()).endsWith("DELETE t {id=2, v=null}");
    }

    @Test
    void aWriterCannotHideRowsThroughTheSettings() {
        TestApp app = startWithTable(TRIGGERS, BULK);
        database.execute("SELECT set_config('observer.noted_' || 't'::regclass::oid || 'INSERT', '99', true),"
                + " set_config('observer.wanted_until', '0', true); " + insert(1, 3));

        assertCopied(app);
    }

    @Test
    void anEntryThatHasNoEffectIsReported(CapturedOutput output) {
        TestApp app = startWithTable(TRIGGERS, "observer.postgres.bulk-tables=t, tt", "observer.exclude-columns=t.v");
        app.execute("INSERT INTO t VALUES (1, 'secret'), (2, 'secret')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1}", "INSERT t {id=2}");
        assertThat(count("observer.log WHERE new LIKE '%secret%'")).isZero();
        assertThat(output)
                .contains(
                        "row by row: it has excluded",
                        "bulk-tables names \"tt\", but schema \"public\" has no such table");
    }

    @Test
    void largeStatementsOnAnUnlistedTableAreMentionedOnceAndSmallOnesNever(CapturedOutput output) {
        TestApp app = startWithTable(TRIGGERS, "logging.level.dev.observer=info");
        app.execute("DO 'BEGIN FOR i IN 1..5000 LOOP INSERT INTO t VALUES (i); END LOOP; END'");
        app.awaitDelivery();
        assertThat(output).doesNotContain("bulk-tables");

        app.execute("UPDATE t SET v = 'a'", "DELETE FROM t");
        app.awaitDelivery();
        assertThat(output).containsOnlyOnce("list the table in observer.postgres.bulk-tables");
    }
}
