package dev.observer.contract;

import static dev.observer.support.Backend.LOGICAL;
import static dev.observer.support.Backend.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.OnDatabases;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.jdbc.core.JdbcTemplate;

/** A relay that gets no further shows on every instance, however often it connects again. */
@OnDatabases({LOGICAL, MYSQL})
class RelayProgressContract extends ContractTest {

    static class Follower extends Ear {
        @ChangeListener(tables = "t", durable = "follower")
        void on(RowChange change) {
            hear(change);
        }
    }

    @Test
    void aTransactionThatBreaksEveryTermShowsInHealthAndInAConsumersAge() {
        Follower follower = new Follower();
        TestApp first = startWithTable(follower);
        TestApp second = start(follower);
        first.awaitDelivery();
        boolean mysql = backend == MYSQL;
        JdbcTemplate admin = mysql ? ((MysqlDatabase) database).admin() : ((PostgresDatabase) database).admin();
        String log = "ALTER TABLE " + (mysql ? database.logTable() : "observer.tx");
        admin.execute(
                log + " ADD CONSTRAINT full_up CHECK (" + (mysql ? "size < 2000)" : "length(body) < 2000) NOT VALID"));

        String large =
                Stream.generate(() -> UUID.randomUUID().toString()).limit(200).collect(Collectors.joining());
        first.jdbc().update("INSERT INTO t VALUES (1, ?)", large);

        TestApp.eventually(() -> assertThat(List.of(first, second)).allMatch(app -> age(app) > 0));
        TestApp.eventually(
                () -> assertThat(List.of(health(first), health(second))).contains(Status.DOWN));
        Awaitility.await()
                .during(Duration.ofSeconds(1))
                .until(() -> List.of(health(first), health(second)).contains(Status.DOWN));

        admin.execute(log + " DROP CONSTRAINT full_up");
        follower.expect("INSERT t {id=1, v=" + large + "}");
        TestApp.eventually(() ->
                assertThat(List.of(first, second)).allMatch(app -> health(app).equals(Status.UP) && age(app) == 0));
    }

    private static Status health(TestApp app) {
        return app.bean(HealthIndicator.class).health().getStatus();
    }

    private static double age(TestApp app) {
        MeterRegistry meters = new SimpleMeterRegistry();
        app.bean(MeterBinder.class).bindTo(meters);
        return meters.get("observer.consumer.age").gauge().value();
    }
}
