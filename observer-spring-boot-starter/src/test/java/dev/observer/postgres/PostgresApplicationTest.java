package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.contract.CatchUpContract;
import dev.observer.contract.ListenerBeanContract;
import dev.observer.contract.LiveQueryContract;
import dev.observer.contract.SetUpContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PostgresApplicationTest {
    @Nested
    class LiveQueries extends LiveQueryContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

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

    @Nested
    class CatchingUp extends CatchUpContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    @Nested
    class ListenerBeans extends ListenerBeanContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }
    }

    @Nested
    class SetUps extends SetUpContract {
        @Override
        protected TestDatabase newDatabase() {
            return new PostgresDatabase();
        }

        @Override
        protected String countInstalled() {
            return "SELECT count(*) FROM pg_namespace WHERE nspname = 'observer'";
        }

        @Override
        protected long openConnections() {
            PostgresDatabase postgres = (PostgresDatabase) database;
            return postgres.admin()
                    .queryForObject(
                            "SELECT count(*) FROM pg_stat_activity WHERE usename = ?", Long.class, postgres.name());
        }
    }
}
