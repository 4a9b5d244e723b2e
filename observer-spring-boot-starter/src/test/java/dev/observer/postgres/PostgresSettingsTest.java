package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.observer.ChangeContext;
import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.Mirror;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The same work gives the same results with the starter as without it, under settings that are not the defaults. */
@Tag("slow")
class PostgresSettingsTest extends PostgresTest {

    private static final String[] SCHEMA = {
        TABLE,
        "CREATE SCHEMA pgx",
        "CREATE TABLE pgx.price (id INTEGER PRIMARY KEY, v INTEGER)",
        "INSERT INTO pgx.price VALUES (1, 1)",
        "INSERT INTO t VALUES (0, repeat('é', 20000))",
        "CREATE PROCEDURE twice(n int) LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (n); COMMIT; INSERT INTO t VALUES (n + 1); END'"
    };

    /** Keeps a copy of the tables, from a snapshot on. */
    static class Copy {
        private final Mirror mirror = new Mirror();

        @ChangeListener(
                tables = {"t", "pgx.price"},
                durable = "copy",
                snapshot = true)
        void on(RowChange change) {
            mirror.apply(change);
        }
    }

    /** Each is a list of the database's defaults, and the driver's settings. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "default_transaction_isolation=serializable standard_conforming_strings=off | autosave=conservative",
                "default_transaction_read_only=on | prepareThreshold=-1",
                "standard_conforming_strings=off | preferQueryMode=simple"
            })
    void theApplicationCannotTell(String defaults, String driver, CapturedOutput output) throws Exception {
        assertTwins(defaults, driver, output);
    }

    @Tag("postgres-tools")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "default_transaction_isolation=serializable | autosave=always",
                "default_transaction_isolation=serializable default_transaction_deferrable=on | preferQueryMode=extendedForPrepared",
                "statement_timeout=2000 lock_timeout=1 idle_in_transaction_session_timeout=2000 | defaultRowFetchSize=1"
            })
    void norUnderRarerSettings(String defaults, String driver, CapturedOutput output) throws Exception {
        assertTwins(defaults, driver, output);
    }

    void assertTwins(String defaults, String driver, CapturedOutput output) throws Exception {
        PostgresDatabase bare = closing(new PostgresDatabase(postgres().server()));
        for (PostgresDatabase twin : List.of(bare, postgres())) {
            twin.execute(SCHEMA);
            for (String setting : defaults.split(" ")) {
                twin.admin().execute("ALTER ROLE " + twin.name() + " SET " + setting);
            }
        }
        Copy copy = new Copy();
        TestApp app = closing(new TestApp(database.url() + "&" + driver, "observer.tables=*.*", copy));
        app.awaitDelivery();
        closing(app.observer()
                .watch("SELECT count(*) FROM t", List.of(), (row, n) -> row.getInt(1), rows -> {}, error -> {
                    throw error;
                }));

        assertThat(work(app.bean(DataSource.class), app::awaitDelivery))
                .isEqualTo(work(new DriverManagerDataSource(bare.url() + "&" + driver), () -> {}));

        assertThat(app.heard())
                .contains("CREATED u [id, v]", "INSERT t {id=1, v=null}", "UPDATE pgx.price {id=1, v=1} {id=1, v=2}")
                .noneMatch(event -> event.startsWith("MISSED"));
        copy.mirror.assertEquals(database.jdbc(), "t");
        assertThat(output).doesNotContain("WARN", "ERROR");
    }

    /** What each step came to. */
    private static List<String> work(DataSource source, Runnable letReadersLook) throws SQLException {
        List<String> results = new ArrayList<>();
        try (Connection buyer = source.getConnection();
                Connection seller = source.getConnection()) {
            results.add(attempt(buyer, "INSERT INTO t VALUES (-1)"));
            for (Connection connection : List.of(buyer, seller)) {
                Sql.run(
                        connection,
                        "SET default_transaction_read_only = off",
                        "SET idle_in_transaction_session_timeout = 0");
            }
            buyer.setAutoCommit(false);
            for (int id = 1; id <= 3; id++) {
                results.add(attempt(buyer, "SELECT v FROM pgx.price"));
                results.add(attempt(seller, "UPDATE pgx.price SET v = v + 1"));
                letReadersLook.run();
                results.add(attempt(buyer, "INSERT INTO t VALUES (" + id + ")"));
                buyer.commit();
            }
            results.add(attempt(seller, "CREATE TABLE u (id INTEGER, v TEXT)"));
            results.add(attempt(seller, "ALTER TABLE u ALTER v SET DEFAULT 'a\\'; DROP TABLE b'"));
            results.add(attempt(seller, "INSERT INTO u VALUES (1) RETURNING v"));
            results.add(attempt(seller, "DO $$ BEGIN CALL twice(10); END $$"));
            try (ChangeContext ignored = ChangeContext.with("user", "a");
                    PreparedStatement batch = seller.prepareStatement("INSERT INTO t VALUES (?)")) {
                // The driver commits so long a batch in pieces, and only the last one fails.
                for (int id = 100; id <= 700; id++) {
                    batch.setInt(1, id < 700 ? id : 0);
                    batch.addBatch();
                }
                results.add(catchThrowableOfType(SQLException.class, batch::executeBatch)
                        .getSQLState());
            }
            results.add(attempt(seller, "SELECT count(*) FROM t"));
        }
        return results;
    }

    private static String attempt(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            return sql + ": "
                    + (statement.execute(sql) ? Sql.column(statement.getResultSet()) : statement.getUpdateCount());
        } catch (SQLException failure) {
            return sql + ": SQLSTATE " + failure.getSQLState();
        }
    }

    @Test
    void aSnapshotOutlastsTheRolesTimeOuts(CapturedOutput output) throws Exception {
        TestApp first = startWithTable();
        first.execute("INSERT INTO t VALUES (1, 'a')");
        first.close();
        // This takes in transaction_timeout, on the servers that have it.
        postgres()
                .admin()
                .queryForList(
                        "SELECT name FROM pg_settings WHERE name ~ '^(statement|lock|transaction|idle_in_transaction_session)_timeout$'",
                        String.class)
                .forEach(name ->
                        postgres().admin().execute("ALTER ROLE " + postgres().name() + " SET " + name + " = 300"));
        Connection holder = closing(postgres().admin().getDataSource().getConnection());
        Sql.run(holder, "BEGIN", "LOCK t");
        Copy copy = new Copy();
        TestApp app = start(copy);
        await().until(() ->
                count("pg_stat_activity WHERE query LIKE 'LOCK TABLE%' AND now() - query_start > '600ms'") == 1);
        Sql.run(holder, "COMMIT");
        app.awaitDelivery();
        copy.mirror.assertEquals(postgres().admin(), "t");
        assertThat(output).doesNotContain("tries again");
    }
}
