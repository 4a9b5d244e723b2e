package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.observer.internal.support.ConfigurationException;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.system.CapturedOutput;

/** What is missing stops start-up, and the remedy that is printed works. */
class LogicalSetUpTest extends LogicalTest {

    private String refusal(Object... settings) {
        Throwable failure = catchThrowable(() -> start(settings));
        assertThat(failure).as("a refusal").isNotNull();
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(ConfigurationException.class::isInstance)
                .findFirst()
                .orElseThrow(() -> new AssertionError(failure))
                .getMessage();
    }

    private void followRemedy(String refusal) {
        postgres().admin().execute(refusal.substring(refusal.indexOf("\n\n")));
    }

    private void assertCaptures(TestApp app) {
        database.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(tablesWithTriggers()).isEmpty();
    }

    @Test
    void theServersSettingsAreCheckedInTurn() throws Exception {
        Map<String, String> settings = new HashMap<>(
                Map.of("wal_level", "replica", "max_replication_slots", "1", "max_slot_wal_keep_size", "-1"));
        PostgresServer server = closing(PostgresServer.own(settings));
        database = closing(PostgresDatabase.logical(server));
        database.execute(TABLE);
        assertThat(refusal(LOGICAL)).contains("wal_level is \"replica\"", "ALTER SYSTEM SET wal_level = logical");
        assertThat(count("pg_publication")).isZero();

        settings.put("wal_level", "logical");
        server.stop();
        server.start();
        postgres().admin().execute("SELECT pg_create_physical_replication_slot('theirs')");
        assertThat(refusal(LOGICAL)).contains("max_replication_slots is 1");
        postgres().admin().execute("SELECT pg_drop_replication_slot('theirs')");

        assertThat(refusal(LOGICAL)).contains("max_slot_wal_keep_size is -1", "allow-unbounded-slot");
        assertThat(count("pg_replication_slots")).isZero();
        start(LOGICAL, "observer.postgres.allow-unbounded-slot=true").close();

        // The commits of start-up itself would wait for a standby, unless they have nothing to write.
        postgres().admin().execute("ALTER SYSTEM SET synchronous_standby_names = 'ANY 1 (east, *)'");
        server.stop();
        server.start();
        assertThat(refusal(LOGICAL)).contains("synchronous_standby_names", "by their names");
        postgres().admin().execute("ALTER SYSTEM RESET synchronous_standby_names");
        postgres().admin().execute("SELECT pg_reload_conf()");
    }

    @Test
    void oneStartTellsAllThatIsMissing() {
        database.execute(TABLE);
        start(TRIGGERS).close();
        postgres().admin().execute("ALTER ROLE " + postgres().name() + " NOREPLICATION");
        postgres()
                .admin()
                .execute("REVOKE CREATE ON DATABASE " + postgres().name() + " FROM "
                        + postgres().name());

        assertThat(refusal(LOGICAL)).contains("\" REPLICATION", "GRANT CREATE ON DATABASE");
    }

    @Test
    void theStreamMayHaveALoginAndAUrlOfItsOwn() {
        database.execute(TABLE);
        postgres().admin().execute("ALTER ROLE " + postgres().name() + " NOREPLICATION");
        assertThat(refusal(LOGICAL))
                .contains(
                        "ALTER ROLE \"" + postgres().name() + "\" REPLICATION",
                        "observer.postgres.replication.username");

        String reader = postgres().newRole("_stream");
        postgres().allowReplication(reader);
        String user = "observer.postgres.replication.username=" + reader;
        String password = "observer.postgres.replication.password=" + PostgresDatabase.PASSWORD;
        String url = "observer.postgres.replication.url="
                + postgres()
                        .address(postgres().server().host(), postgres().server().port());
        assertThat(refusal(LOGICAL, user, password, url.replace(postgres().name(), "postgres")))
                .contains("another server or database");

        try (TestApp app = startLogical(user, password, url)) {
            assertCaptures(app);
            assertThat(
                            column(
                                    "SELECT usename FROM pg_stat_activity JOIN pg_replication_slots ON active_pid = pid WHERE database = current_database()"))
                    .containsExactly(reader);
        }
        assertThat(refusal(TRIGGERS))
                .contains("being switched off", "Keep the settings in observer.postgres.replication");
        start(TRIGGERS, OFTEN, user, password);
        TestApp.eventually(() -> assertThat(slots()).isZero());
    }

    @Test
    void withoutCreateOnTheDatabaseItPrintsTheGrant() {
        database.execute(TABLE);
        start(TRIGGERS).close();
        postgres()
                .admin()
                .execute("REVOKE CREATE ON DATABASE " + postgres().name() + " FROM "
                        + postgres().name());

        String refusal = refusal(LOGICAL);
        assertThat(refusal).contains("GRANT CREATE ON DATABASE");
        followRemedy(refusal);

        assertCaptures(startLogical());
    }

    @Test
    void underValidateADbaMakesThePublicationsAndMovesTheTables(CapturedOutput output) {
        database.execute(TABLE);
        String validate = "observer.postgres.install=validate";
        followRemedy(refusal(LOGICAL, validate));
        start(LOGICAL, validate).close();
        postgres().admin().execute("DROP PUBLICATION observer_rows");
        followRemedy(refusal(LOGICAL, validate));

        TestApp app = start(LOGICAL, validate);
        TestApp.eventually(() -> assertThat(relayOf(app).toString()).contains("state=on", "mend_all()"));
        start(LOGICAL, validate);
        assertThat(output).contains("tables move to the publication only when a DBA runs");
        TestApp.eventually(() -> {
            postgres().admin().execute("SELECT observer.mend_all()");
            assertThat(tablesWithTriggers()).isEmpty();
        });

        assertCaptures(app);
    }

    @Test
    void aSlotThatIsLeftBehindIsNamed(CapturedOutput output) {
        database.execute(TABLE);
        startLogical().close();
        awaitSlotFree();
        assertThat(output).doesNotContain("Nobody reads replication slot \"" + slot());

        start(TRIGGERS, "observer.prefix=cdc");
        assertThat(output).contains("Nobody reads replication slot \"" + slot());

        start(LOGICAL, "observer.tables=");
        assertThat(output).contains("no table is observed, so this instance reads no replication slot");
    }
}
