package dev.observer.format;

import static dev.observer.DurableConsumers.State.ACTIVE;
import static dev.observer.DurableConsumers.State.PAUSED;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.DurableConsumers.DeadLetter;
import dev.observer.Position;
import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the dumps in which {@link StateFixtureWriter} has left a consumer in every state that can be stored. */
class StoredStateTest extends DatabaseTest {

    private static final String SECOND = "INSERT t {id=2, v=b}";
    private static final String THIRD = "INSERT t {id=3, v=c}";
    private static final String WAITING = "INSERT t {id=4, v=waits}";
    private static final String OLD_ROW = "SNAPSHOT u {id=1, v=old}";

    /** The replicas' target. */
    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("busy_timeout=20000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite-2-state", "sqlite-3-state"})
    void opensSqlitesState(String dump) throws IOException {
        SqliteDatabase sqlite = closing(new SqliteDatabase("journal_mode=WAL&busy_timeout=20000"));
        Fixtures.loadSqlite(sqlite, dump);

        assertOpensWhole(sqlite, dump);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres-2-state", "postgres-3-state"})
    void opensPostgresState(String dump) throws IOException {
        TestDatabase postgres = closing(new PostgresDatabase());
        Fixtures.loadPostgresWithoutGap(postgres, dump);

        assertOpensWhole(postgres, dump);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql-1-state", "mysql-3-state"})
    @Tag("mysql")
    void opensMysqlsState(String dump) throws IOException {
        MysqlServer server = closing(MysqlServer.own());
        TestDatabase mysql = closing(new MysqlDatabase(server, Fixtures.MYSQL_DATABASE));
        Fixtures.loadMysqlWithoutGap(server, dump);

        assertOpensWhole(mysql, dump);
    }

    private void assertOpensWhole(TestDatabase on, String dump) throws IOException {
        Fixtures.loadSqlite((SqliteDatabase) database, dump + "-target");
        // A resync would undo this.
        database.execute("UPDATE copied SET v = 'edited'");
        on.execute("INSERT INTO shut_in VALUES (2, 'by another program')");

        // No consumer runs at first, so none can store anew what the upgrade has lost.
        Position beforeKeyedRow;
        try (TestApp app = StateListeners.startBystander(on)) {
            assertOperatorsFindWhatTheyLeft(app);
            beforeKeyedRow = app.observer().currentPosition();
            app.execute("INSERT INTO keyed VALUES (2, 'hunter2')");
            app.awaitDelivery();
        }
        boolean formatThree = dump.contains("-3-");
        StateListeners listeners = new StateListeners("(failing|skipped) .*id=1,.*|parked .*id=4,.*");
        try (TestApp app = listeners.start(on, database)) {
            assertEachFinishesItsWork(app, listeners, formatThree);
            assertDeadLettersKeepTheirIds(app, listeners);
            assertPausesEndAsBefore(app, listeners);
            assertReplicasGoOn(app, on, formatThree);
        }
        assertTablesThatReturnBringAGap(on);
        if (!(on instanceof SqliteDatabase)) {
            assertOnlyKeysWereLogged(on, beforeKeyedRow);
        }
    }

    private static void assertOperatorsFindWhatTheyLeft(TestApp app) {
        DurableConsumers consumers = app.consumers();
        assertThat(StateListeners.describe(consumers))
                .containsExactlyInAnyOrderElementsOf(app.jdbc().queryForList("SELECT line FROM shown", String.class));
        // This is refused unless the event that it fails on is known.
        consumers.skip("failing");
    }

    private static void assertEachFinishesItsWork(TestApp app, StateListeners listeners, boolean formatThree) {
        List<String> shutIn = List.of("INSERT shut_in {id=1, v=waits}", "INSERT shut_in {id=2, v=by another program}");
        List<String> both = List.of(
                "STARTED t u",
                "SNAPSHOT t {id=1, v=a}",
                "SNAPSHOT t {id=2, v=b}",
                "SNAPSHOT t {id=3, v=c}",
                "SNAPSHOT t {id=4, v=waits}",
                OLD_ROW,
                "FINISHED t u");
        Map<String, List<String>> expected = new HashMap<>(Map.ofEntries(
                entry("retried", List.of(SECOND, WAITING)),
                entry("failing", List.of(SECOND, THIRD, WAITING)),
                entry("skipped", List.of(SECOND, THIRD, WAITING)),
                entry("synced", List.of(WAITING, "INSERT colours {id=1, v=waits}")),
                entry("resnapshot", List.of("STARTED u", OLD_ROW, "FINISHED u")),
                // Its method may clear everything at a signal.
                entry(
                        "partial",
                        Stream.concat(Stream.of(WAITING), both.stream()).toList()),
                entry("owed", List.of("MISSED t u", WAITING)),
                entry("narrowed", List.of(WAITING)),
                entry("widened", List.of(WAITING)),
                entry("widened-moved", List.of("MISSED t u")),
                entry("widened-snapshot", both),
                entry("without", shutIn),
                entry("keys", List.of("INSERT keyed", "INSERT keyed"))));
        if (formatThree) {
            // It knows which table a gap is owed for, and adds a table only once the wider listener runs.
            expected.put("owed", List.of("MISSED u", WAITING));
            expected.put("widened-snapshot", expected.get("partial"));
            expected.remove("widened-moved");
        }
        app.awaitDelivery();
        TestApp.eventually(() -> assertThat(listeners.heard()).containsExactlyInAnyOrderEntriesOf(expected));
        listeners.forget();
    }

    private static void assertDeadLettersKeepTheirIds(TestApp app, StateListeners listeners) {
        DurableConsumers consumers = app.consumers();
        for (String name : List.of("failing", "skipped")) {
            assertThat(texts(consumers.deadLetters(name))).containsExactly("INSERT t {id=1, v=a}");
        }
        TestApp.eventually(() -> assertThat(texts(consumers.deadLetters("parked")))
                .containsExactly("INSERT t {id=1, v=a}", SECOND, THIRD, WAITING));
        List<Long> ids =
                consumers.deadLetters("parked").stream().map(DeadLetter::id).toList();
        assertThat(ids).isSorted().doesNotHaveDuplicates();

        consumers.discard("parked", ids.get(0));
        consumers.retry("parked", ids.get(1));

        TestApp.eventually(() ->
                assertThat(consumers.deadLetters("parked")).map(DeadLetter::id).isEqualTo(ids.subList(2, 4)));
        assertThat(texts(consumers.deadLetters("parked", ids.get(2), 1))).containsExactly(WAITING);
        assertThat(listeners.heard()).containsOnly(entry("parked", List.of(SECOND)));
        listeners.forget();
    }

    private static void assertPausesEndAsBefore(TestApp app, StateListeners listeners) {
        List<String> afterTheGap = List.of("INSERT pruned {id=2, v=waits}");

        List.of("paused", "gap-paused", "gap").forEach(app.consumers()::retry);

        TestApp.eventually(() -> assertThat(listeners.heard()).containsOnly(entry("gap", afterTheGap)));
        app.awaitState("paused", PAUSED, "an operator");
        app.awaitState("gap-paused", PAUSED, "an operator", "may have been missed");
        listeners.forget();

        List.of("paused", "gap-paused").forEach(app.consumers()::resume);

        TestApp.eventually(() -> assertThat(listeners.heard())
                .containsOnly(entry("paused", List.of(WAITING)), entry("gap-paused", afterTheGap)));
    }

    private void assertReplicasGoOn(TestApp app, TestDatabase on, boolean formatThree) {
        TestApp.eventually(
                () -> assertThat(column("SELECT id || ' ' || v FROM copied")).containsExactly("1 edited", "2 waits"));
        app.awaitState("replica.copy", ACTIVE);
        if (formatThree && on instanceof SqliteDatabase) {
            // Like most backups, the dump is of the database alone.
            app.awaitState("replica.guarded", PAUSED, ".columns file");
        } else if (formatThree) {
            // It has stored which column the exclusion followed.
            app.awaitDelivery();
            app.awaitState("replica.guarded", ACTIVE);
        } else {
            app.awaitState("replica.guarded", PAUSED, "no longer matches a column that it did");
        }
        assertThat(column("SELECT phrase FROM renamed")).containsOnlyNulls();
    }

    private void assertTablesThatReturnBringAGap(TestDatabase on) {
        StateListeners listeners = new StateListeners("");
        try (TestApp app = listeners.start(on, database, "narrowed=t,u", "observer.exclude-tables=")) {
            app.awaitDelivery();
            TestApp.eventually(() -> assertThat(listeners.heard())
                    .containsOnly(
                            entry("narrowed", List.of("MISSED u")), entry("without", List.of("MISSED shut_out"))));
        }
    }

    /** A reader that wants whole rows gets the key alone on MySQL, and a gap on PostgreSQL. */
    private static void assertOnlyKeysWereLogged(TestDatabase on, Position after) {
        try (TestApp app = StateListeners.startBystander(on, "observer.tables=keyed", "observer.keys-only=")) {
            assertThat(app.observer().changesSince(after, 1, "keyed").events())
                    .map(TestApp::text)
                    .singleElement()
                    .isIn("INSERT keyed", "MISSED keyed");
        }
    }

    private List<String> column(String sql) {
        return database.jdbc().queryForList(sql, String.class);
    }

    private static List<String> texts(List<DeadLetter> letters) {
        return letters.stream()
                .flatMap(letter -> letter.events().stream())
                .map(TestApp::text)
                .toList();
    }
}
