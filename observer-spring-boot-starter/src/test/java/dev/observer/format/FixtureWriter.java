package dev.observer.format;

import dev.observer.ChangeContext;
import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.Program;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Writes the fixtures of the present format into the folder that is its argument. Needs pg_dump and MariaDB's programs on the PATH. */
public final class FixtureWriter {

    private FixtureWriter() {}

    public static void main(String[] arguments) throws Exception {
        writeSqliteAndPostgres(Path.of(arguments[0]));
        writeMysql(Path.of(arguments[0]));
    }

    private static void writeSqliteAndPostgres(Path folder) throws Exception {
        try (SqliteDatabase sqlite = new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
                PostgresServer server = PostgresServer.own();
                PostgresDatabase postgres = new PostgresDatabase(server)) {
            createTables(sqlite);
            createTables(postgres);
            leaveWork(sqlite, postgres, "from_sqlite");
            leaveWork(postgres, sqlite, "from_postgres");

            Integer sqliteFormat = sqlite.jdbc().queryForObject("SELECT format FROM observer_meta", Integer.class);
            sqlite.execute("PRAGMA journal_mode = DELETE", "PRAGMA page_size = 512", "VACUUM");
            Files.copy(sqlite.file("app.db"), folder.resolve("sqlite-" + sqliteFormat + ".sqlite"));

            Integer format = postgres.jdbc().queryForObject("SELECT format FROM observer.meta", Integer.class);
            dump(postgres, format, folder.resolve("postgres-" + format + ".sql"));
        }
    }

    private static void writeMysql(Path folder) throws Exception {
        try (MysqlServer server = MysqlServer.own();
                MysqlDatabase mysql = new MysqlDatabase(server, Fixtures.MYSQL_DATABASE);
                SqliteDatabase target = new SqliteDatabase()) {
            mysql.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", Fixtures.FROM_MYSQL);
            target.execute(Fixtures.FROM_MYSQL);
            leaveWork(mysql, target, "from_mysql");

            Integer format = mysql.jdbc().queryForObject("SELECT format FROM " + mysql.own("meta"), Integer.class);
            dump(mysql, format, folder.resolve("mysql-" + format + ".sql"));
        }
    }

    static void dump(PostgresDatabase postgres, int format, Path file) throws Exception {
        String dump = Program.run(
                "pg_dump", postgres.url().substring("jdbc:".length()), "--inserts", "--no-owner", "--no-privileges");
        // JDBC cannot run psql's own commands, and older servers lack the setting.
        String plain = dump.replaceAll("(?m)^(--|\\\\(un)?restrict|SET transaction_timeout).*\n", "")
                .replaceAll("\n{2,}", "\n");
        Files.writeString(
                file,
                "-- A pg_dump of format " + format + ". It is never edited." + plain,
                StandardOpenOption.CREATE_NEW);
    }

    static void dump(MysqlDatabase mysql, int format, Path file) throws Exception {
        String dump = Program.run(
                "mariadb-dump",
                "--no-defaults",
                "--host=" + mysql.server().host(),
                "--port=" + mysql.server().port(),
                "--user=root",
                "--compact",
                "--hex-blob",
                "--databases",
                mysql.name(),
                mysql.name() + "_observer");
        Files.writeString(
                file,
                "-- A dump of format " + format + ". It is never edited.\n"
                        + dump.replaceAll("(?m)^/\\*M?!.*\n", "").replaceAll("\n{2,}", "\n"),
                StandardOpenOption.CREATE_NEW);
    }

    static void createTables(TestDatabase database) {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
                "CREATE TABLE from_sqlite (id INTEGER PRIMARY KEY)",
                "CREATE TABLE from_postgres (id INTEGER PRIMARY KEY)");
    }

    private static void leaveWork(TestDatabase on, TestDatabase target, String table) {
        StoredFormatTest.Listeners listeners = new StoredFormatTest.Listeners();
        listeners.failOn("v=parked");
        try (TestApp app = StoredFormatTest.start(on, target, table, listeners)) {
            app.awaitDelivery();
            app.execute("INSERT INTO t VALUES (1, 'parked')", "INSERT INTO " + table + " VALUES (1)");
            app.awaitDelivery();
        }
        try (TestApp writer = on.start("observer.tables=t")) {
            try (ChangeContext ignored = ChangeContext.with("user", "ann")) {
                writer.execute("INSERT INTO t VALUES (2, 'waits')");
            }
            writer.execute(
                    "ALTER TABLE t ADD COLUMN w FLOAT",
                    "UPDATE t SET w = 1.5 WHERE id = 2",
                    "INSERT INTO " + table + " VALUES (2)");
            writer.bean(Outbox.class).publish(new StoredFormatTest.Note("published"));
            writer.bean(Outbox.class).publishLatest("key", new StoredFormatTest.Note("latest"));
            writer.bean(Inbox.class).accept("key", new StoredFormatTest.Note("accepted"));
            writer.awaitDelivery();
        }
    }
}
