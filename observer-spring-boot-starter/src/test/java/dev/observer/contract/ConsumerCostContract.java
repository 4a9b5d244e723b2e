package dev.observer.contract;

import static dev.observer.support.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.OnDatabases;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Relay;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What durable listeners cost a server, counted on the wire. */
@OnDatabases({Backend.POSTGRES, Backend.LOGICAL, Backend.MYSQL})
public class ConsumerCostContract extends ContractTest {

    private static final int COMMITS = 30;

    private record Statements(int idle, int busy) {}

    @Test
    void twelveCostAtMostTwiceAsMuchAsOne() throws IOException {
        database.execute(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", "CREATE TABLE u (id INTEGER PRIMARY KEY, v TEXT)");
        Statements twelve = count(0, "none");
        Statements one = count(COMMITS, "more-*");

        assertThat(twelve.idle()).isLessThanOrEqualTo(2 * one.idle());
        assertThat(twelve.busy()).isLessThanOrEqualTo(2 * one.busy());
    }

    private Statements count(int firstId, String excluded) throws IOException {
        SharedReaderContract.Twelve listeners = new SharedReaderContract.Twelve();
        try (Relay relay = relay();
                TestApp app = new TestApp(urlVia(relay), listeners, "observer.consumers.exclude=" + excluded)) {
            app.awaitDelivery();
            awaitRenewals(relay, 1);
            int start = statements(relay);
            awaitRenewals(relay, 2);
            int idle = statements(relay);
            for (int i = 1; i <= COMMITS; i++) {
                int heard = i;
                app.execute("INSERT INTO t VALUES (" + (firstId + i) + ", 'a')");
                eventually(() -> assertThat(listeners.heard.get(0)).hasSize(heard));
            }
            return new Statements(idle - start, statements(relay) - idle);
        }
    }

    /** While nothing is committed, only the renewals of its lease name a listener. */
    private static void awaitRenewals(Relay relay, int renewals) {
        for (int i = 0; i < renewals; i++) {
            int before = relay.count("the-first");
            eventually(() -> assertThat(relay.count("the-first")).isGreaterThan(before));
        }
    }

    private static int statements(Relay relay) {
        return Stream.of("SELECT ", "INSERT ", "UPDATE ", "COMMIT")
                .mapToInt(relay::count)
                .sum();
    }

    private Relay relay() throws IOException {
        return database instanceof MysqlDatabase mysql
                ? new Relay(mysql.server().host(), mysql.server().port())
                : new Relay(((PostgresDatabase) database).server());
    }

    /** Without TLS or prepared statements, either of which would hide the text. */
    private String urlVia(Relay relay) {
        return database instanceof MysqlDatabase mysql
                ? mysql.urlVia(relay.port()) + "&useSSL=false"
                : ((PostgresDatabase) database).urlVia(relay.port()) + "&sslmode=disable&prepareThreshold=0";
    }
}
