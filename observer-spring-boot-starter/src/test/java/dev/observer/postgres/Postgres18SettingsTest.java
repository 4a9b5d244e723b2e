package dev.observer.postgres;

import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.system.CapturedOutput;

/** The same twins on a server that has {@code transaction_timeout}. */
@Tag("postgres-18")
class Postgres18SettingsTest extends PostgresSettingsTest {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase(PostgresServer.namedBy("OBSERVER_TEST_POSTGRES_18_URL"));
    }

    @Test
    void norUnderATransactionTimeout(CapturedOutput output) throws Exception {
        assertTwins("transaction_timeout=20000", "autosave=never", output);
    }
}
