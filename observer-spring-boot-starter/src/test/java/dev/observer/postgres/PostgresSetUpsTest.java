package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.system.CapturedOutput;

/** Servers and pools that are not the usual ones. */
class PostgresSetUpsTest extends PostgresTest {

    private static final String READER =
            "pg_stat_activity WHERE datname = current_database() AND application_name = 'observer'";

    @Test
    void createsNoTriggerThatCouldNotWriteToTheLog() {
        postgres().admin().execute("REVOKE EXECUTE ON FUNCTION pg_current_wal_insert_lsn FROM PUBLIC");
        assertThatThrownBy(this::startWithTable)
                .hasStackTraceContaining("no trigger was created")
                .hasStackTraceContaining("EXECUTE on pg_current_wal_insert_lsn()");
        assertThat(count("pg_trigger WHERE tgrelid = 't'::regclass")).isZero();
        database.execute("INSERT INTO t VALUES (1, 'a')");
    }

    @Test
    void followsAPoolWhoseUserChanges(CapturedOutput output) {
        String first = postgres().newRole("_1");
        String second = postgres().newRole("_2");
        startWithTable().close();
        postgres().admin().execute("GRANT " + postgres().name() + " TO " + first + ", " + second);
        TestApp app = closing(new TestApp(
                postgres()
                        .address(postgres().server().host(), postgres().server().port()),
                "spring.datasource.username=" + first,
                "spring.datasource.password=" + PostgresDatabase.PASSWORD));
        app.awaitDelivery();

        app.bean(HikariDataSource.class).getHikariConfigMXBean().setUsername(second);
        postgres()
                .admin()
                .execute("ALTER ROLE " + first
                        + " NOLOGIN; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + first
                        + "'");
        database.execute("INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heard()).containsExactly("INSERT t {id=1, v=a}");
        assertThat(count(READER + " AND usename = '" + second + "'")).isOne();
        assertThat(output).doesNotContain("by polling");
    }

    @Test
    @Tag("postgres-tools")
    void namesTheCauseOnAStandby() throws IOException {
        PostgresServer server = closing(PostgresServer.own());
        server.stop();
        Files.createFile(server.data().resolve("standby.signal"));
        server.start();
        assertThatThrownBy(
                        () -> new TestApp("jdbc:postgresql://127.0.0.1:" + server.port() + "/postgres?user=postgres"))
                .hasStackTraceContaining("read-only standby")
                .hasStackTraceContaining("Connect to the primary");
    }
}
