package dev.observer.postgres;

import static dev.observer.contract.LiveQueryContract.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PostgresQueryScopeTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Test
    void aLiveQueryKeepsTheRoleTenantAndZoneThatItStartedWith() {
        PostgresDatabase postgres = (PostgresDatabase) database;
        String reader = postgres.newRole("_reader");
        postgres.admin().execute("GRANT " + reader + " TO " + postgres.name());
        database.execute(
                "CREATE TABLE t (tenant text, at timestamptz DEFAULT '2024-01-01 00:00+00')",
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY own ON t USING (tenant = current_setting('app.tenant', true))",
                "GRANT SELECT ON t TO " + reader);
        TestApp app = start("spring.datasource.hikari.maximum-pool-size=1");
        List<List<String>> results = new CopyOnWriteArrayList<>();
        app.transaction().executeWithoutResult(status -> {
            app.jdbc()
                    .execute("SET LOCAL ROLE " + reader
                            + "; SET LOCAL app.tenant = 'a'; SET LOCAL TIME ZONE 'Asia/Tokyo'");
            app.observer().watch("SELECT tenant || to_char(at, 'HH24') FROM t", List.of(), FIRST, results::add);
        });
        app.awaitDelivery();
        app.execute("INSERT INTO t VALUES ('a'), ('b')");
        app.awaitDelivery();

        assertThat(results).containsExactly(List.of(), List.of("a09"));
        assertThat(app.jdbc().queryForList("SELECT * FROM t")).hasSize(2);
    }
}
