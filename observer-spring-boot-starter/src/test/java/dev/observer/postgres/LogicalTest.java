package dev.observer.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.support.Ear;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.PostgresServer;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.health.contributor.HealthIndicator;

/** A test of logical capture itself, on a database whose owner may open a replication connection. */
@Tag("logical")
abstract class LogicalTest extends PostgresTest {

    static final String LOGICAL = "observer.postgres.capture=logical";
    static final String TRIGGERS = "observer.postgres.capture=triggers";
    static final String OFTEN = "observer.schema-check-interval=100ms";

    @Override
    protected TestDatabase newDatabase() {
        return PostgresDatabase.logical(PostgresServer.sharedLogical());
    }

    /** Moves the test to a server of its own, which has these settings too. */
    PostgresServer useOwnServer(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(PostgresServer.LOGICAL_SETTINGS);
        settings.putAll(more);
        PostgresServer server = closing(PostgresServer.own(settings));
        database = closing(PostgresDatabase.logical(server));
        return server;
    }

    /** Returns once every table is where it belongs, which a lock may delay. */
    TestApp startLogical(Object... settings) {
        TestApp app =
                start(Stream.concat(Stream.of(LOGICAL), Arrays.stream(settings)).toArray());
        awaitMoved(app);
        return app;
    }

    void awaitMoved(TestApp app) {
        TestApp.eventually(() -> {
            if (count("observer.watched WHERE (facts).streamed IS NULL AND (facts).kept IS NULL") > 0) {
                app.observer().refreshSchema();
            }
            assertThat(count("observer.watched WHERE (facts).streamed IS NULL AND (facts).kept IS NULL"))
                    .isZero();
            assertThat(app.bean(HealthIndicator.class).health().getDetails().toString())
                    .contains("state=on");
        });
    }

    List<String> column(String query) {
        return postgres().admin().queryForList(query, String.class);
    }

    String slot() {
        return column("SELECT 'observer_' || oid FROM pg_database WHERE datname = current_database()")
                .get(0);
    }

    int slots() {
        return count("pg_replication_slots WHERE database = current_database()");
    }

    /** A stream that was closed may take a moment to give up its slot. */
    void awaitSlotFree() {
        TestApp.eventually(
                () -> assertThat(count("pg_replication_slots WHERE active AND database = current_database()"))
                        .isZero());
    }

    List<String> tablesWithTriggers() {
        return column(
                "SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger WHERE tgname LIKE '!observer%' ORDER BY 1");
    }

    static Map<?, ?> relayOf(TestApp app) {
        return (Map<?, ?>)
                ((Map<?, ?>) app.bean(ObserverEndpoint.class).observer().get("dataSource")).get("relay");
    }

    /** Hears {@code t} durably. */
    static class Follower extends Ear {
        @ChangeListener(tables = "t", durable = "follower")
        void on(RowChange change) {
            hear(change);
        }
    }
}
