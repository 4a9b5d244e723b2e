package dev.observer.format;

import static dev.observer.DurableConsumers.State.PAUSED;
import static dev.observer.DurableConsumers.State.RETRYING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes the dumps that hold consumers in every state, and their replicas' targets, into the folder that is its argument. Needs
 * pg_dump and MariaDB's programs on the PATH.
 */
public final class StateFixtureWriter {

    /** Small pages keep the file small without a VACUUM, which would change the schema's version. */
    private static final String SQLITE_OPTIONS = "page_size=512&busy_timeout=20000";

    private static final String FAILING = "(failing|skipped) .*id=1,.*";

    private StateFixtureWriter() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        try (SqliteDatabase sqlite = new SqliteDatabase(SQLITE_OPTIONS).durable();
                SqliteDatabase target = new SqliteDatabase(SQLITE_OPTIONS)) {
            sqlite.execute("PRAGMA journal_mode = WAL");
            String name = "sqlite-" + leaveState(sqlite, target, "observer_meta") + "-state";
            sqlite.execute("PRAGMA journal_mode = DELETE");
            Files.copy(sqlite.file("app.db"), folder.resolve(name + ".sqlite"));
            copy(target, folder, name);
        }
        try (PostgresServer server = PostgresServer.own();
                PostgresDatabase postgres = new PostgresDatabase(server);
                SqliteDatabase target = new SqliteDatabase(SQLITE_OPTIONS)) {
            int format = leaveState(postgres, target, "observer.meta");
            String name = "postgres-" + format + "-state";
            FixtureWriter.dump(postgres, format, folder.resolve(name + ".sql"));
            copy(target, folder, name);
        }
        try (MysqlServer server = MysqlServer.own();
                MysqlDatabase mysql = new MysqlDatabase(server, Fixtures.MYSQL_DATABASE);
                SqliteDatabase target = new SqliteDatabase(SQLITE_OPTIONS)) {
            int format = leaveState(mysql, target, mysql.own("meta"));
            String name = "mysql-" + format + "-state";
            FixtureWriter.dump(mysql, format, folder.resolve(name + ".sql"));
            copy(target, folder, name);
        }
    }

    private static void copy(SqliteDatabase target, Path folder, String source) throws Exception {
        target.execute("PRAGMA journal_mode = DELETE");
        Files.copy(target.file("app.db"), folder.resolve(source + "-target.sqlite"));
    }

    /** Returns the format. */
    private static int leaveState(TestDatabase on, TestDatabase target, String meta) {
        createTables(on, target);
        pruneUnheardChanges(on);
        failAndPark(on, target);
        oweAGap(on, target);
        widenWithoutRunning(on, target);
        operate(on);
        return on.jdbc().queryForObject("SELECT format FROM " + meta, Integer.class);
    }

    private static void createTables(TestDatabase on, TestDatabase target) {
        for (String table : List.of("t", "u", "keyed", "pruned", "shut_out", "shut_in", "colours")) {
            on.execute("CREATE TABLE " + table + " (id INTEGER PRIMARY KEY, v TEXT)");
        }
        on.execute(
                "CREATE TABLE copied (id INTEGER PRIMARY KEY, v TEXT, secret TEXT)",
                "CREATE TABLE renamed (id INTEGER PRIMARY KEY, secret TEXT)",
                "CREATE TABLE shown (line TEXT)",
                "INSERT INTO u VALUES (1, 'old')",
                "INSERT INTO copied VALUES (1, 'old', 'hunter2')",
                "INSERT INTO renamed VALUES (1, 'hunter2')");
        target.execute(
                "CREATE TABLE copied (id INTEGER PRIMARY KEY, v TEXT)",
                "CREATE TABLE renamed (id INTEGER PRIMARY KEY, phrase TEXT)");
    }

    private static void pruneUnheardChanges(TestDatabase on) {
        String retention = "observer.log.retention=100ms";
        String maxAge = "observer.log.max-age=200ms";
        try (TestApp app = StateListeners.startBystander(
                on, retention, maxAge, new StateListeners.AtGap(new StateListeners("")))) {
            app.awaitDelivery();
        }
        try (TestApp app = StateListeners.startBystander(on, retention, maxAge)) {
            Position before = app.observer().currentPosition();
            app.execute("INSERT INTO pruned VALUES (1, 'lost')");
            app.awaitDelivery();
            TestApp.eventually(
                    () -> assertThat(app.observer().changesSince(before, 1, "t").tooOld())
                            .isTrue());
        }
    }

    private static void failAndPark(TestDatabase on, TestDatabase target) {
        try (TestApp app =
                new StateListeners(FAILING + "|(parked|retried) .*").start(on, target, "narrowed=t,u", "widened=t")) {
            app.awaitState("gap", PAUSED);
            app.awaitState("gap-paused", PAUSED);
            app.awaitDelivery();
            app.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "INSERT INTO t VALUES (3, 'c')");
            app.awaitState("failing", RETRYING);
            app.awaitState("skipped", RETRYING);
            TestApp.eventually(() -> assertThat(List.of("parked", "retried"))
                    .allSatisfy(name ->
                            assertThat(app.consumers().deadLetters(name)).hasSize(3)));
            app.awaitDelivery();
        }
    }

    private static void oweAGap(TestDatabase on, TestDatabase target) {
        try (TestApp app = new StateListeners(FAILING).start(on, target, "owed=t", "widened=t")) {
            app.awaitDelivery();
        }
        try (TestApp app = new StateListeners(FAILING + "|owed MISSED.*").start(on, target, "widened=t")) {
            app.awaitState("owed", RETRYING);
            app.awaitDelivery();
        }
    }

    private static void widenWithoutRunning(TestDatabase on, TestDatabase target) {
        new StateListeners("").start(on, target, "observer.consumers.exclude=*").close();
    }

    private static void operate(TestDatabase on) {
        try (TestApp app = StateListeners.startBystander(on)) {
            DurableConsumers consumers = app.consumers();
            app.execute("INSERT INTO t VALUES (4, 'waits')");
            app.awaitDelivery();
            consumers.rewind("widened-moved", app.observer().currentPosition());
            app.execute(
                    "INSERT INTO pruned VALUES (2, 'waits')",
                    "INSERT INTO keyed VALUES (1, 'hunter2')",
                    "INSERT INTO shut_in VALUES (1, 'waits')",
                    "INSERT INTO shut_out VALUES (1, 'unseen')",
                    "INSERT INTO colours VALUES (1, 'waits')",
                    "INSERT INTO copied VALUES (2, 'waits', 'hunter2')",
                    "ALTER TABLE renamed RENAME COLUMN secret TO phrase");
            consumers.retry("retried", consumers.deadLetters("retried").get(1).id());
            consumers.skip("skipped");
            consumers.pause("paused");
            consumers.pause("gap-paused");
            consumers.resnapshot("resnapshot");
            consumers.resnapshot("partial", "u");
            app.awaitDelivery();
            StateListeners.describe(consumers).forEach(line -> app.jdbc().update("INSERT INTO shown VALUES (?)", line));
            app.awaitDelivery();
        }
    }
}
