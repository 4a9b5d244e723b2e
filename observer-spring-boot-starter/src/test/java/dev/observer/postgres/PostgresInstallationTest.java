package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.observer.internal.support.ConfigurationException;
import dev.observer.support.Parallel;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

/** Installing, sharing and pruning our schema. */
@Tag("slow")
class PostgresInstallationTest extends PostgresTest {

    private static final String OUR_TRIGGERS = "pg_trigger WHERE tgname LIKE '!observer%'";

    private static String scriptIn(Throwable failure) {
        String message = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(ConfigurationException.class::isInstance)
                .findFirst()
                .orElseThrow()
                .getMessage();
        return message.substring(message.indexOf("BEGIN;"));
    }

    @Test
    void severalInstancesCanInstallAtOnce() throws Exception {
        database.execute(TABLE, "CREATE TABLE u (id INTEGER)");
        List<TestApp> apps = new CopyOnWriteArrayList<>();
        Parallel.run(4, thread -> apps.add(new TestApp(database.url())));
        apps.forEach(this::closing);
        database.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(apps).allSatisfy(app -> assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}"));
        assertThat(count(OUR_TRIGGERS)).isEqualTo(6);
    }

    @Test
    void aRestartTakesNoLockOnAUsersTableAndStartsAtNow(CapturedOutput output) throws SQLException {
        startWithTable("observer.exclude-columns=t.v").close();
        database.execute("INSERT INTO t VALUES (1, 'while down')");
        try (Connection holder = database.connect()) {
            Sql.run(holder, "BEGIN", "LOCK t IN ACCESS EXCLUSIVE MODE");

            assertThat(heardAfterCheck(start("observer.exclude-columns=t.v"))).isEmpty();
            assertThat(output).doesNotContain("WARN");
        }
    }

    @Test
    void aTableThatIsBusyAtStartUpIsCapturedLaterAndReportedAsMissed(CapturedOutput output) throws SQLException {
        database.execute(TABLE);
        try (Connection holder = database.connect()) {
            Sql.run(holder, "BEGIN", "INSERT INTO t VALUES (1, 'a')");
            TestApp app = start(NO_CHECKS);
            Sql.run(holder, "COMMIT");

            assertThat(output).contains("Open transactions keep [public.t]");
            assertThat(heardAfterCheck(app)).contains("MISSED t");
        }
    }

    @Test
    void validateChangesNothingAndPrintsSqlThatMakesItWork() {
        String validate = "observer.postgres.install=validate";
        database.execute(TABLE);
        String script = scriptIn(catchThrowable(() -> start(validate)));
        assertThat(count("pg_namespace WHERE nspname = 'observer'")).isZero();

        postgres().admin().execute(script);
        TestApp app = start(validate, NO_CHECKS);
        app.execute("INSERT INTO t VALUES (1, 'a')", "CREATE TABLE u (id INTEGER)");
        assertThat(heardAfterCheck(app)).containsExactlyInAnyOrder("INSERT t {id=1, v=a}", "MISSED u");
        assertThat(count(OUR_TRIGGERS)).isEqualTo(3);

        postgres().admin().execute(scriptIn(catchThrowable(() -> start(validate))));
        app.execute("INSERT INTO u VALUES (1)");
        assertThat(app.heard()).endsWith("INSERT u {id=1}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMissingPrivilegePrintsSqlThatMakesItWork(boolean mayCreateSchema) {
        String role = postgres().newRole("_app");
        database.execute(
                TABLE,
                "GRANT INSERT ON t TO " + role,
                "GRANT " + (mayCreateSchema ? "CREATE" : "TEMP") + " ON DATABASE "
                        + postgres().name() + " TO " + role);
        postgres()
                .admin()
                .execute(scriptIn(catchThrowable(() -> new TestApp(postgres().url(role)))));

        TestApp app = closing(new TestApp(postgres().url(role)));
        app.execute("INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
    }

    @Test
    void flywaysRoleInstallsForAnApplicationThatMayOnlyWriteRows(@TempDir Path scripts) throws IOException {
        String role = postgres().newRole("_app");
        Files.writeString(
                scripts.resolve("V1__first.sql"),
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT);\nGRANT INSERT ON t TO " + role
                        + ";\nINSERT INTO t VALUES (1, 'a');");
        TestApp app = closing(new TestApp(
                postgres().url(role) + "&currentSchema=shop",
                "spring.flyway.enabled=true",
                "spring.flyway.url=" + database.url(),
                "spring.flyway.schemas=shop",
                "spring.flyway.init-sqls=ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO " + role,
                "spring.flyway.locations=filesystem:" + scripts));
        app.execute("INSERT INTO t VALUES (2, 'b')");
        database.execute("ALTER TABLE shop.t DROP COLUMN v");

        assertThat(heardAfterCheck(app))
                .containsExactly("CREATED t [id, v]", "INSERT t {id=1, v=a}", "INSERT t {id=2, v=b}", "ALTERED t [id]");
    }

    @Test
    void instancesWithOtherSettingsNeitherUndoEachOtherNorLeakASecret() {
        database.execute("CREATE TABLE u (id INTEGER)");
        TestApp old = startWithTable("observer.tables=t,u");
        TestApp next = start("observer.tables=t", "observer.exclude-columns=t.v");
        old.observer().refreshSchema();
        old.execute("INSERT INTO t VALUES (1, 'hush')", "INSERT INTO u VALUES (1)");

        assertThat(old.heard()).containsExactly("ALTERED t [id]", "INSERT t {id=1}", "INSERT u {id=1}");
        assertThat(next.heard()).containsExactly("INSERT t {id=1}");
    }

    @Test
    void removesATriggerThatNobodyClaimsAndKeepsItsOwn() {
        database.execute("CREATE TABLE u (id INTEGER)");
        startWithTable("observer.log.retention=1s").close();
        TestApp app = start("observer.tables=t", "observer.log.retention=2s", "observer.schema-check-interval=100ms");

        await().until(() -> count(OUR_TRIGGERS + " AND tgrelid = 'u'::regclass") == 0);
        await().during(Duration.ofSeconds(2)).until(() -> count(OUR_TRIGGERS) == 3);
        assertThat(app.heard()).isEmpty();
    }

    @Test
    void prunesTheLogAndTellsAReaderThatFellBehind() {
        TestApp behind = startWithTable("observer.log.retention=1s");
        behind.context().stop();
        TestApp app = start("observer.log.retention=1s");
        app.execute("INSERT INTO t SELECT generate_series(1, 12000)", "DELETE FROM t WHERE id = 1");
        assertThat(app.heard()).hasSize(12_001);

        await().until(() -> count("observer.log") + count("observer.tx") + count("observer.tick") == 1);
        behind.context().start();
        assertThat(behind.heard()).containsExactly("MISSED t");
        app.execute("DELETE FROM t WHERE id = 2");
        assertThat(behind.heard()).isEqualTo(app.heard()).hasSize(1);
    }

    @Test
    void installsAgainAfterTheUninstallSqlAndSaysSo() {
        TestApp app = startWithTable();
        app.context().stop();
        database.execute("DROP SCHEMA observer CASCADE", "INSERT INTO t VALUES (1, 'unseen')");
        assertThat(count(OUR_TRIGGERS)).isZero();
        app.context().start();

        assertThat(app.heard()).containsExactly("MISSED t");
        app.execute("DELETE FROM t");
        assertThat(app.heard()).containsExactly("DELETE t {id=1, v=unseen}");
    }

    @Test
    void refusesASchemaThatIsNotItsOwnOrIsTooNew() {
        database.execute("CREATE SCHEMA taken", "CREATE TABLE taken.mine (id INTEGER)");
        assertThatThrownBy(() -> start("observer.prefix=taken")).hasStackTraceContaining("holds other things");
        assertThatThrownBy(() -> start("observer.prefix=" + postgres().name()))
                .hasStackTraceContaining("would become, the default schema");

        start("observer.prefix=user").close();
        database.execute("UPDATE \"user\".meta SET format = 100, oldest_format = 99");
        assertThatThrownBy(() -> start("observer.prefix=user")).hasStackTraceContaining("later release");
    }

    @Test
    void installsNothingWithNoTableToObserve() {
        start("observer.tables=").execute(TABLE);

        assertThat(count("pg_namespace WHERE nspname = 'observer'")).isZero();
    }

    @Test
    void usesTwoConnectionsOutsideThePool() {
        database.execute(TABLE);
        TestApp app = closing(new TestApp(
                postgres()
                        .address(postgres().server().host(), postgres().server().port()),
                "spring.datasource.username=" + postgres().name(),
                "spring.datasource.password=" + PostgresDatabase.PASSWORD,
                "spring.datasource.hikari.maximum-pool-size=1"));
        app.awaitDelivery();

        await().untilAsserted(() -> assertThat(postgres()
                        .admin()
                        .queryForList(
                                "SELECT application_name FROM pg_stat_activity WHERE usename = ?",
                                String.class,
                                postgres().name()))
                .hasSize(3)
                .containsOnlyOnce("observer", "observer-maintenance"));
    }

    @Test
    void pollsThroughThePoolWhereNoOtherConnectionCanBeMade(CapturedOutput output) {
        database.execute(TABLE);
        await().until(() ->
                count("pg_stat_activity WHERE usename = '" + postgres().name() + "'") == 0);
        postgres().admin().execute("ALTER ROLE " + postgres().name() + " CONNECTION LIMIT 1");
        TestApp app = start("spring.datasource.hikari.maximum-pool-size=1");
        postgres().admin().update("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(output.getAll()).containsOnlyOnce("no connection could be made outside the pool");
    }
}
