package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.internal.mysql.log.MysqlMigration;
import dev.observer.internal.mysql.log.OwnTables;
import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.postgres.install.PostgresMigration;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.SqliteMigration;
import dev.observer.internal.sqlite.durable.SqliteSchema;
import dev.observer.internal.state.Migrator;
import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.MysqlServer;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.ObjectUtils;
import org.sqlite.SQLiteConnection;

/** Migrations that are killed, that race, or that meet a later format. Each runs from every old format, and from nothing. */
class MigratorTest extends DatabaseTest {

    private static final String PREFIX = "observer";
    private static final String MYSQL_SCHEMA = Fixtures.MYSQL_DATABASE + "_" + PREFIX;

    private MysqlServer mysqlServer;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "sqlite-1", "sqlite-2-state", "postgres", "postgres-1", "postgres-2-state"})
    @Tag("slow")
    void aKilledMigrationFinishesAtTheNextStart(String dump) throws Exception {
        load(dump);
        migrate(Integer.MAX_VALUE);
        List<String> migrated = contents();
        load(dump);
        List<String> untouched = contents();

        int statements = 0;
        for (; !migrate(statements); statements++) {
            // Where the kill has left no trace, the next start is one that has been tried.
            if (!contents().equals(untouched)) {
                migrate(Integer.MAX_VALUE);
                assertThat(contents())
                        .as("killed after %d statements", statements)
                        .isEqualTo(migrated);
                load(dump);
            }
        }

        assertThat(statements).isGreaterThan(10);
        assertThat(contents()).isEqualTo(migrated).isNotEqualTo(untouched);
        assertWorks(closing(startOne()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "mysql-1-state"})
    @Tag("slow")
    @Tag("mysql")
    void aKilledMigrationFinishesAtTheNextStartOnMysql(String dump) throws Exception {
        aKilledMigrationFinishesAtTheNextStart(dump);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite-1", "sqlite-2-state", "postgres-1", "postgres-2-state"})
    void instancesThatMigrateAtOnceAllStart(String dump) throws Exception {
        load(dump);
        List<TestApp> apps = new CopyOnWriteArrayList<>();
        CyclicBarrier together = new CyclicBarrier(3);

        try {
            Parallel.run(3, thread -> {
                together.await();
                apps.add(startOne());
            });
        } finally {
            apps.forEach(this::closing);
        }

        assertThat(apps).hasSize(3).allSatisfy(this::assertWorks);
    }

    @Test
    @Tag("mysql")
    void instancesThatMigrateAtOnceAllStartOnMysql() throws Exception {
        instancesThatMigrateAtOnceAllStart("mysql-1-state");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite-1", "postgres-1"})
    @ExtendWith(OutputCaptureExtension.class)
    @Tag("slow")
    void anInstanceThatMeetsALaterFormatStops(String dump, CapturedOutput output) throws Exception {
        load(dump);
        closing(startOne());

        database.execute("UPDATE " + meta() + " SET format = format + 1");

        TestApp.eventually(() -> assertThat(output).contains("upgraded by a later release of Observer"));
        assertThatThrownBy(this::startOne).hasStackTraceContaining("upgraded by a later release of Observer");
    }

    @Test
    @Tag("mysql")
    @ExtendWith(OutputCaptureExtension.class)
    void anInstanceThatMeetsALaterFormatStopsOnMysql(CapturedOutput output) throws Exception {
        anInstanceThatMeetsALaterFormatStops("mysql-1", output);
    }

    @Test
    @Tag("mysql")
    @ExtendWith(OutputCaptureExtension.class)
    void aMysqlLoginThatMayNotMigrateIsRefusedAndCanAskForTheScripts(CapturedOutput output) throws Exception {
        load("mysql-1-state");
        MysqlDatabase mysql = (MysqlDatabase) database;
        String user = mysql.newUser(
                "_app",
                "ALL ON " + mysql.name() + ".*",
                "SELECT, INSERT, UPDATE, DELETE ON " + MYSQL_SCHEMA + ".*",
                "REPLICATION SLAVE, REPLICATION CLIENT ON *.*");
        String url = mysql.url(mysqlServer.driver(), user);
        String logger = "dev.observer.internal.mysql.log";
        String debug = "logging.level." + logger + "=debug";

        try {
            assertThat(catchThrowable(() -> new TestApp(url, "observer.tables=t", debug)))
                    .hasStackTraceContaining("GRANT ALL ON")
                    .hasStackTraceContaining(debug);
        } finally {
            LoggingSystem.get(getClass().getClassLoader()).setLogLevel(logger, null);
        }
        String log = output.getOut();
        int begin = log.indexOf("-- Format 2");
        new JdbcTemplate(new DriverManagerDataSource(mysqlServer.url("") + "&allowMultiQueries=true"))
                .execute(log.substring(begin, log.indexOf("GRANT SELECT", begin)));

        assertWorks(closing(new TestApp(url, "observer.tables=t")));
    }

    @Test
    void aBrokenViewOfTheApplicationsDoesNotStopSqlitesMigration() throws Exception {
        load("sqlite-2-state");
        database.execute("CREATE VIEW broken AS SELECT * FROM gone");

        assertWorks(closing(startOne()));
    }

    private TestApp startOne() {
        return database.start("observer.tables=t", "observer.sqlite.durable=always");
    }

    private void assertWorks(TestApp app) {
        app.heard();
        int id = app.jdbc().queryForObject("SELECT coalesce(max(id), 0) + 1 FROM t", Integer.class);
        app.execute("INSERT INTO t (id) VALUES (" + id + ")");
        assertThat(app.heard()).singleElement().asString().startsWith("INSERT t {id=" + id);
        assertThat(database.jdbc().queryForObject("SELECT format FROM " + meta(), Integer.class))
                .isEqualTo(Migrator.FORMAT);
    }

    private String meta() {
        return database instanceof SqliteDatabase
                ? "observer_meta"
                : (database instanceof MysqlDatabase ? MYSQL_SCHEMA : PREFIX) + ".meta";
    }

    /** A name without a format stands for a database that Observer has never seen. */
    private void load(String dump) throws IOException {
        boolean isNew = !dump.contains("-");
        if (dump.startsWith("sqlite")) {
            database = closing(new SqliteDatabase("journal_mode=WAL&busy_timeout=20000"));
            if (!isNew) {
                Fixtures.loadSqlite((SqliteDatabase) database, dump);
            }
        } else if (dump.startsWith("postgres")) {
            database = closing(new PostgresDatabase());
            if (dump.endsWith("-1")) {
                Fixtures.loadPostgres(database, 1);
            } else if (!isNew) {
                Fixtures.loadPostgresWithoutGap(database, dump);
            }
        } else {
            emptyMysql();
            if (!isNew) {
                Fixtures.loadMysqlWithoutGap(mysqlServer, dump);
            }
        }
        if (isNew) {
            database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        }
    }

    private void emptyMysql() {
        if (mysqlServer == null) {
            mysqlServer = closing(MysqlServer.own());
            database = closing(new MysqlDatabase(mysqlServer, Fixtures.MYSQL_DATABASE));
        }
        mysqlServer
                .admin("")
                .batchUpdate(
                        "DROP DATABASE IF EXISTS " + MYSQL_SCHEMA,
                        "DROP DATABASE " + Fixtures.MYSQL_DATABASE,
                        "CREATE DATABASE " + Fixtures.MYSQL_DATABASE);
    }

    /** False if it was killed. */
    private boolean migrate(int statements) throws SQLException {
        try (Connection connection = new DoomedConnections(statements).open(database)) {
            if (connection instanceof SQLiteConnection sqlite) {
                Migrator.migrate(new SqliteMigration(new SqliteSchema(new Names(PREFIX)), new RawConnection(sqlite)));
            } else if (database instanceof PostgresDatabase postgres) {
                Queries.on(
                        connection,
                        PREFIX,
                        queries -> Migrator.migrate(new PostgresMigration(queries, PREFIX, postgres.name())));
            } else {
                Migrator.migrate(new MysqlMigration(new OwnTables(Fixtures.MYSQL_DATABASE, PREFIX), connection));
            }
            return true;
        } catch (DoomedConnections.Killed killed) {
            return false;
        }
    }

    /** Observer's tables, columns and rows. */
    private List<String> contents() throws SQLException {
        List<String> lines = new ArrayList<>();
        try (Connection connection = database.connect()) {
            JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
            for (String table : ownTables(jdbc)) {
                jdbc.query("SELECT * FROM " + table, rows -> {
                    List<String> columns = new ArrayList<>();
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        columns.add(rows.getMetaData().getColumnName(i));
                    }
                    lines.add(table + columns);
                    while (rows.next()) {
                        lines.add(table + (isCompared(table) ? values(rows, columns) : ""));
                    }
                    return true;
                });
            }
        }
        return lines.stream().sorted().toList();
    }

    private List<String> ownTables(JdbcTemplate jdbc) {
        if (database instanceof SqliteDatabase) {
            return jdbc.queryForList(
                    "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'observer?*'", String.class);
        }
        String schema = database instanceof MysqlDatabase ? MYSQL_SCHEMA : PREFIX;
        return jdbc.query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ?",
                (row, number) -> schema + "." + database.quote(row.getString(1)),
                schema);
    }

    /** The others hold OIDs and transaction ids, which differ with each load. Their rows are only counted. */
    private boolean isCompared(String table) {
        return !(database instanceof PostgresDatabase)
                || !table.matches(".*\"(origin|tick|marker|watched|layout|log)\"");
    }

    private static List<String> values(ResultSet row, List<String> columns) throws SQLException {
        List<String> values = new ArrayList<>();
        for (String column : columns) {
            if (!column.matches("identity|epoch|marker|created|place|seq_offset|expires_at")) {
                values.add(column + "=" + ObjectUtils.nullSafeToString(row.getObject(column)));
            }
        }
        return values;
    }
}
