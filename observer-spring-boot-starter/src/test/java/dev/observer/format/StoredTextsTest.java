package dev.observer.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.util.DigestUtils;

/**
 * The texts by which instances of different releases recognise each other's work. They are those of the first release.
 * Another declaration would bring a snapshot, another shape would resync a replica, and another lock file would let two
 * processes run one consumer.
 */
class StoredTextsTest extends DatabaseTest {

    private TestDatabase postgres;

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
    }

    @BeforeEach
    void createTables() {
        postgres = closing(new PostgresDatabase());
        FixtureWriter.createTables(database);
        FixtureWriter.createTables(postgres);
    }

    private void runConsumers(TestDatabase on, TestDatabase target, String table) {
        try (TestApp app = StoredFormatTest.start(on, target, table, new StoredFormatTest.Listeners())) {
            app.execute("INSERT INTO " + table + " VALUES (1)");
            TestApp.eventually(
                    () -> assertThat(column(target, "SELECT id FROM " + table)).containsExactly("1"));
            app.awaitDelivery();
        }
    }

    private static List<String> column(TestDatabase of, String sql) {
        return of.jdbc().queryForList(sql, String.class);
    }

    private static void assertDeclarations(TestDatabase of, String consumers, String replicated) {
        assertThat(column(of, "SELECT name || ' ' || tables FROM " + consumers))
                .containsExactlyInAnyOrder(
                        "index [t]-[]",
                        "replica.r [" + replicated + "]-[]",
                        "inbox [\"observer$inbox\", \"observer\".\"observer$inbox\"]-[]",
                        "mail [\"observer$outbox\", \"observer\".\"observer$outbox\", \"observer$latest\", \"observer\".\"observer$latest\"]-[]");
    }

    @Test
    void onSqlite() {
        runConsumers(database, postgres, "from_sqlite");

        assertDeclarations(database, "observer_consumer", "from_sqlite");
        assertThat(column(database, "SELECT holder FROM observer_claim"))
                .containsExactlyInAnyOrder(
                        "instance:dec889512eef00dd6ad596048996f700:2",
                        "other-writers:REPORT",
                        "consumer:index",
                        "consumer:replica.r",
                        "consumer:inbox",
                        "consumer:mail");
        assertThat(column(database, "SELECT sql FROM sqlite_master WHERE type = 'table' AND name GLOB 'observer_*'"))
                .isNotEmpty()
                .allMatch(sql -> sql.contains("/* Observer's own */"));
        assertThat(((SqliteDatabase) database).file("").toFile().list())
                .contains(
                        "app.db-observer-index-5fb28d2.lock",
                        "app.db-observer-mail-3305b7.lock",
                        "app.db-observer-inbox-5fb2286.lock",
                        "app.db-observer.mark");
    }

    @Test
    void onPostgres() {
        runConsumers(postgres, database, "from_postgres");

        assertDeclarations(postgres, "observer.consumer", "from_postgres");
        assertThat(column(postgres, "SELECT holder FROM observer.claim"))
                .containsExactlyInAnyOrder(
                        "instance:5938c7c75ca4bd83956b868870593801",
                        "instance:e628a46e41ce9e4fa2e1f24aec779153",
                        "instance:454d9ee506f4014b9f5381a72f963f8e",
                        "instance:fb7d9f25ea3a6ca89d48fcd38ad693c6",
                        "consumer:index:instance:5938c7c75ca4bd83956b868870593801",
                        "consumer:replica.r:instance:e628a46e41ce9e4fa2e1f24aec779153",
                        "consumer:inbox:instance:454d9ee506f4014b9f5381a72f963f8e",
                        "consumer:mail:instance:fb7d9f25ea3a6ca89d48fcd38ad693c6");
        String shape =
                "[/" + column(database, "PRAGMA schema_version").get(0) + ", [public.from_postgres [id] [0]], , ]";
        assertThat(column(database, "SELECT shape FROM observer_replica"))
                .containsExactly(DigestUtils.md5DigestAsHex(shape.getBytes(StandardCharsets.UTF_8)));
    }
}
