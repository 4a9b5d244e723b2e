package dev.observer.postgres;

import static dev.observer.contract.LiveQueryContract.FIRST;
import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.support.ContractTest;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

@OnDatabases({POSTGRES, LOGICAL})
class PostgresLiveQueryTest extends ContractTest {

    private final List<List<String>> results = new CopyOnWriteArrayList<>();

    @Test
    void keepsTheTenantsSchemaThatItStartedInWhichWasCreatedAtRunTime() {
        TestApp app = start("observer.tables=tenant_*.t");
        for (String tenant : List.of("tenant_a", "tenant_b")) {
            app.execute(
                    "CREATE SCHEMA " + tenant,
                    "CREATE TABLE " + tenant + ".t (v text)",
                    "INSERT INTO " + tenant + ".t VALUES ('first')");
        }
        assertThat(app.heard())
                .containsExactly(
                        "CREATED tenant_a.t [v]",
                        "INSERT tenant_a.t {v=first}",
                        "CREATED tenant_b.t [v]",
                        "INSERT tenant_b.t {v=first}");
        app.transaction().executeWithoutResult(status -> {
            app.jdbc().execute("SET LOCAL search_path = tenant_b");
            app.observer().watch("SELECT v FROM t", List.of(), FIRST, results::add);
        });
        app.awaitDelivery();
        app.execute("UPDATE tenant_a.t SET v = 'a'", "UPDATE tenant_b.t SET v = 'b'");
        app.awaitDelivery();
        assertThat(results).containsExactly(List.of("first"), List.of("b"));
    }

    @Test
    void followsPartitionsAndFunctionsAndCannotWrite() {
        database.execute(
                "CREATE TABLE p (id int) PARTITION BY LIST (id)",
                "CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)",
                "CREATE FUNCTION size() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM p1); END'");
        TestApp app = start("observer.tables=");
        app.observer().watch("SELECT size()", List.of(), FIRST, results::add);
        database.execute("INSERT INTO p VALUES (1)");
        app.awaitDelivery();
        assertThat(results).containsExactly(List.of("0"), List.of("1"));
        assertThatThrownBy(() -> app.observer()
                        .watch(
                                "WITH d AS (DELETE FROM p RETURNING id) SELECT * FROM d",
                                List.of(),
                                FIRST,
                                results::add))
                .rootCause()
                .hasMessageContaining("read-only");
    }
}
