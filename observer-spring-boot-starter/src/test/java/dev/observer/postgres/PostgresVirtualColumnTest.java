package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Needs a server of version 18 or later, and a superuser's URL for it in {@code OBSERVER_TEST_POSTGRES_18_URL}. */
@Tag("postgres-18")
class PostgresVirtualColumnTest extends PostgresTest {

    private static final String ADD = "ALTER TABLE t ADD COLUMN twice INTEGER GENERATED ALWAYS AS (id * 2) VIRTUAL";

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase(PostgresServer.namedBy("OBSERVER_TEST_POSTGRES_18_URL"));
    }

    @Test
    void anotherClientsNewVirtualColumnIsLeftOutBeforeAndAfterItIsFound() {
        TestApp app = startWithTable(NO_CHECKS);

        database.execute(ADD, "INSERT INTO t VALUES (1, 'a')");
        assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");

        app.observer().refreshSchema();
        database.execute("INSERT INTO t VALUES (2, 'b')");
        assertThat(app.heardRows()).containsExactly("INSERT t {id=2, v=b}");
    }

    @Test
    void theApplicationsOwnVirtualColumnIsLeftOut() {
        TestApp app = startWithTable(NO_CHECKS);

        app.execute(ADD, "INSERT INTO t VALUES (1, 'a')");

        assertThat(app.heardRows()).containsExactly("INSERT t {id=1, v=a}");
    }
}
