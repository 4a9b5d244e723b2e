package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.contract.DurableContract;
import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

class ActuatorTest extends DatabaseTest {
    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    private static Health health(TestApp app) {
        return app.bean(HealthIndicator.class).health(true);
    }

    @Test
    void showsAFailingConsumerItsLagAndTheTablesButNoRowData() {
        DurableContract.Index index = new DurableContract.Index();
        TestApp app = startWithTable(index);
        MeterRegistry meters = new SimpleMeterRegistry();
        app.bean(MeterBinder.class).bindTo(meters);
        assertThat(health(app).getStatus().getCode()).isEqualTo("UP");

        index.failOn("confidential");
        app.observer()
                .subscribe(
                        event -> {
                            throw new IllegalStateException();
                        },
                        "t");
        app.execute("INSERT INTO t VALUES (1, 'confidential')");
        app.awaitState("index", DurableConsumers.State.RETRYING);
        database.execute("ALTER TABLE t DISABLE TRIGGER USER");
        app.observer().refreshSchema();
        app.awaitDelivery();

        assertThat(health(app).toString())
                .contains("DEGRADED", "capturing=true", "index=", "RETRYING", "lag=2")
                .doesNotContain("confidential");
        assertThat(app.bean(ObserverEndpoint.class).observer().toString())
                .contains("public.t=", "columns=[id, v]", "key=[id]", "index=")
                .doesNotContain("confidential");
        assertThat(meters.get("observer.changes")
                        .tags("datasource", "dataSource", "operation", "INSERT")
                        .functionCounter()
                        .count())
                .isEqualTo(1);
        assertThat(meters.get("observer.delivery").functionTimer().count()).isEqualTo(2);
        assertThat(meters.get("observer.listener.failures").functionCounter().count())
                .isGreaterThanOrEqualTo(4);
        assertThat(meters.get("observer.missed").functionCounter().count()).isEqualTo(1);
        assertThat(meters.get("observer.lag").gauge().value()).isZero();
        assertThat(meters.get("observer.consumer.lag")
                        .tag("consumer", "index")
                        .gauge()
                        .value())
                .isEqualTo(2);
    }

    @Test
    void isDownWhileTheLogCannotBeRead() {
        TestApp app = startWithTable();
        database.execute("ALTER TABLE observer.tick RENAME TO tock");
        TestApp.eventually(() -> assertThat(health(app).toString()).contains("DOWN", "the log cannot be read"));
        database.execute("ALTER TABLE observer.tock RENAME TO tick");
        TestApp.eventually(() -> assertThat(health(app).getStatus().getCode()).isEqualTo("UP"));
    }

    @Test
    void metersShowAgeDeadLettersTheLogsSizeAndEachListenersCalls() {
        DurableContract.Index index = new DurableContract.Index();
        index.failOn("bad");
        TestApp app = startWithTable(index, "observer.retry.max-attempts=1");
        MeterRegistry meters = new SimpleMeterRegistry();
        app.bean(MeterBinder.class).bindTo(meters);
        app.observer().subscribe(event -> {}, "t");
        double logged = meters.get("observer.log.size").gauge().value();
        app.execute("INSERT INTO t VALUES (1, 'bad'), (2, 'b')");
        app.awaitDelivery();
        app.consumers().pause("index");
        app.execute("INSERT INTO t VALUES (3, 'c')");
        app.awaitDelivery();

        assertThat(meters.get("observer.consumer.age").gauge().value()).isPositive();
        assertThat(meters.get("observer.consumer.dead.letters").gauge().value()).isOne();
        assertThat(meters.get("observer.consumer.stalled").gauge().value()).isZero();
        assertThat(meters.get("observer.log.size").gauge().value()).isEqualTo(logged + 2);
        for (String listener : List.of("index", "subscriptions")) {
            assertThat(meters.get("observer.listener")
                            .tag("listener", listener)
                            .functionTimer()
                            .count())
                    .as(listener)
                    .isEqualTo(2);
        }
    }
}
