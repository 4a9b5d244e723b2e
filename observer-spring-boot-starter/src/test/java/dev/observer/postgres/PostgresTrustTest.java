package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.RowChange;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Relay;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Other roles of the database, and damaged entries, can do no harm. */
@Tag("slow")
class PostgresTrustTest extends PostgresTest {

    private static final String FILL = "INSERT INTO t SELECT i, 'private' FROM generate_series(1, 100000) i";

    @Test
    void aRoleWithNoGrantsCanNeitherInjectNorLearnNorStall() throws Exception {
        Relay relay = closing(new Relay(postgres().server()));
        database.execute(TABLE);
        // In the simple protocol each call has its text on the wire.

        TestApp app = closing(
                new TestApp(postgres().urlVia(relay.port()) + "&sslmode=disable&preferQueryMode=simple", NO_CHECKS));
        Connection stranger =
                closing(DriverManager.getConnection(postgres().url(postgres().newRole("_stranger"))));
        Sql.run(stranger, "LISTEN observer");
        app.execute(FILL);
        assertThat(app.events(RowChange.class)).hasSize(100_000);
        assertThat(stranger.unwrap(PGConnection.class).getNotifications(10_000))
                .isNotEmpty()
                .extracting(PGNotification::getParameter)
                .containsOnly("");

        for (String attempt : List.of(
                "SELECT * FROM observer.log",
                "INSERT INTO observer.tx VALUES (9, 9, 9, now())",
                "UPDATE observer.meta SET pruned_to = 9",
                "SELECT observer.renew_epoch(0)",
                "SELECT * FROM observer.read_log(0, 0, 9, 9, 9)",
                "DO $$ BEGIN LOCK observer.sequencer; END $$")) {
            assertThatThrownBy(() -> Sql.run(stranger, attempt)).hasMessageContaining("permission denied");
        }

        Sql.run(stranger, "UNLISTEN *");
        int looksBefore = relay.count("number_commits");
        int pagesBefore = relay.count("read_log");
        long start = System.nanoTime();
        for (int i = 0; i < 10_000; i++) {
            Sql.run(stranger, "NOTIFY observer, '{\"position\": " + i + "}'");
        }
        long polls = Duration.ofNanos(System.nanoTime() - start).dividedBy(Duration.ofMillis(250));
        assertThat(relay.count("number_commits") - looksBefore).isPositive().isLessThan((int) (20 + 2 * polls));
        assertThat(relay.count("read_log")).isEqualTo(pagesBefore);

        Sql.run(stranger, "BEGIN", "SELECT pg_current_xact_id(), pg_advisory_lock(hashtext('observer'))");
        database.execute("DELETE FROM t WHERE id = 1");
        assertThat(app.heard()).containsExactly("DELETE t {id=1, v=private}");
    }

    @Test
    void aLookAtALongLogReadsOnlyAFewBlocks() {
        TestApp app = startWithTable("test.record=false");
        database.execute(
                "SET synchronous_commit = off",
                "DO $$ BEGIN FOR i IN 1..20000 LOOP INSERT INTO t VALUES (-i); COMMIT; END LOOP; END $$",
                FILL,
                "DELETE FROM t WHERE id = 1");
        app.awaitDelivery();
        JdbcTemplate session = new JdbcTemplate(closing(new SingleConnectionDataSource(database.url(), true)));

        for (String query : List.of(
                "observer.number_commits()",
                "observer.read_log(20001, 999999999999999999, 2000, 999999, 999999)",
                "observer.read_log(9, 0, 5, 999999, 999999)",
                "observer.prune('1h', '2h')")) {
            session.queryForList("SELECT * FROM " + query);
            Matcher blocks = Pattern.compile("shared hit=(\\d+)(?: read=(\\d+))?")
                    .matcher(session.queryForList("EXPLAIN (ANALYZE, BUFFERS) SELECT * FROM " + query)
                            .toString());
            assertThat(blocks.find()).isTrue();
            assertThat(Integer.parseInt(blocks.group(1)) + Integer.parseInt(Objects.toString(blocks.group(2), "0")))
                    .as(query)
                    .isLessThan(100);
        }
    }

    @Test
    void aRoleWithRightsOnOnlyTheTableCanWriteItButNotReadOrForgeTheLog() {
        String writer = postgres().newRole("_writer");
        database.execute(
                "ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO " + writer,
                "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO " + writer);
        TestApp app = startWithTable();
        JdbcTemplate jdbc = postgres().as(writer);
        String function = database.jdbc()
                .queryForObject(
                        "SELECT DISTINCT tgfoid::regproc::text FROM pg_trigger WHERE tgrelid = 't'::regclass",
                        String.class);
        jdbc.update("INSERT INTO t VALUES (1, 'a')");

        for (String attempt : List.of(
                "SELECT * FROM observer.log",
                "INSERT INTO observer.log (layout, kind) VALUES (1, 'I')",
                "CREATE TEMP TABLE t (id integer, v text); CREATE TRIGGER forge AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION "
                        + function + "()")) {
            assertThatThrownBy(() -> jdbc.execute(attempt)).rootCause().hasMessageContaining("permission denied");
        }
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "layout, 'I', NULL, '(1,private'",
                "layout, 'I', NULL, '(1,private,3)'",
                "layout, 'I', NULL, NULL",
                "layout, 'Z', NULL, 'private'",
                "layout, 'A', NULL, NULL",
                "layout, 'I', '{NULL}', '(1,private)'",
                "layout, 'I', '{{a},{b}}', '(1,private)'",
                "7, 'I', NULL, '(1,private)'"
            })
    void anEntryThatCannotBeUnderstoodBecomesChangesMissed(String entry, CapturedOutput output) {
        TestApp app = startWithTable();
        database.execute(
                "INSERT INTO observer.log (layout, kind, shape, new) SELECT " + entry + " FROM observer.watched",
                "INSERT INTO t VALUES (2, 'b')");

        assertThat(app.heard()).containsExactly("MISSED t", "INSERT t {id=2, v=b}");
        assertThat(output).contains("Could not understand entry").doesNotContain("private");
    }

    @Test
    void aValueThatCannotBeDecodedIsDeliveredAsText() {
        TestApp app = startWithTable();
        database.execute(
                "INSERT INTO observer.log (layout, kind, new) SELECT layout, 'I', '(one,a)' FROM observer.watched");

        assertThat(app.heard()).containsExactly("INSERT t {id=one, v=a}");
    }

    @Test
    void textThatTheServerCannotSendBecomesChangesMissed() {
        database = closing(new PostgresDatabase(postgres().server(), "SQL_ASCII"));
        TestApp app = startWithTable();
        database.execute("INSERT INTO t VALUES (1, 'a'), (2, convert_from('\\xff', 'SQL_ASCII')), (3, 'c')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}", "MISSED t", "INSERT t {id=3, v=c}");
    }
}
