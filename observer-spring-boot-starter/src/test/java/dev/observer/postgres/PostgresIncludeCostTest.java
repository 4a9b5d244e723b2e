package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Counts the look-ups that reach the server. They are made in the same way on every database. */
class PostgresIncludeCostTest extends PostgresTest {

    static class Owners {
        final Set<Integer> named = ConcurrentHashMap.newKeySet();

        @ChangeListener(
                tables = "owner",
                include = {"pet", "visit", "toy"})
        void live(Set<Integer> keys) {
            named.addAll(keys);
        }

        @ChangeListener(
                tables = "owner",
                include = {"pet", "visit", "toy"},
                durable = "owners")
        void durable(Set<Integer> keys) {
            keys.forEach(key -> named.add(-key));
        }
    }

    @Test
    void takesOneQueryForEachTableAndBatch() throws IOException {
        database.execute(
                "CREATE TABLE owner (id INTEGER PRIMARY KEY)",
                "CREATE TABLE pet (id INTEGER PRIMARY KEY, owner_id INTEGER REFERENCES owner)",
                "CREATE TABLE visit (pet_id INTEGER REFERENCES pet)",
                "CREATE TABLE toy (pet_id INTEGER REFERENCES pet)",
                "INSERT INTO owner SELECT generate_series(1, 300)",
                "INSERT INTO pet SELECT id, id FROM owner");
        Relay relay = closing(new Relay(postgres().server()));
        Owners owners = new Owners();
        TestApp app = closing(new TestApp(
                postgres().urlVia(relay.port()) + "&sslmode=disable&prepareThreshold=0",
                owners,
                "observer.delivery.max-batch-size=100"));
        String lookUp = "SELECT DISTINCT t0.";
        int before = relay.count(lookUp);

        app.execute(
                "BEGIN",
                "INSERT INTO visit SELECT generate_series(1, 40)",
                "INSERT INTO toy SELECT generate_series(41, 80)",
                "COMMIT");
        app.awaitDelivery();
        assertThat(owners.named).hasSize(2 * 80);
        assertThat(relay.count(lookUp) - before).as("two listeners, two tables").isEqualTo(2 * 2);

        before = relay.count(lookUp);
        app.execute("INSERT INTO visit SELECT id FROM pet");
        app.awaitDelivery();
        assertThat(owners.named).hasSize(2 * 300);
        assertThat(relay.count(lookUp) - before)
                .as("two listeners, three batches")
                .isBetween(2, 2 * 3);
    }
}
