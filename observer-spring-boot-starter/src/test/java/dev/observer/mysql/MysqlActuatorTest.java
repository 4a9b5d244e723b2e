package dev.observer.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.actuator.ObserverEndpoint;
import dev.observer.support.TestApp;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.HealthIndicator;

class MysqlActuatorTest extends MysqlTest {

    private static final String EXPOSED = "management.endpoints.web.exposure.include=observer,health";

    @Test
    void showsWhichInstanceIsTheRelay() {
        TestApp first = startWithTable(EXPOSED);
        TestApp second = closing(new TestApp(database.url(), EXPOSED));

        assertThat(relayOf(first)).isEqualTo(Map.of("state", "on", "leading", true));
        assertThat(relayOf(second)).isEqualTo(Map.of("state", "on", "leading", false));
        assertThat(first.bean(HealthIndicator.class).health(true).toString())
                .contains("relay={leading=true, state=on}");

        first.close();

        TestApp.eventually(() -> assertThat(relayOf(second)).isEqualTo(Map.of("state", "on", "leading", true)));
    }

    private static Object relayOf(TestApp app) {
        return ((Map<?, ?>) app.bean(ObserverEndpoint.class).observer().get("dataSource")).get("relay");
    }
}
