package dev.observer.mysql;

import static dev.observer.contract.LiveQueryContract.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.TestApp;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class MysqlQueryScopeTest extends MysqlTest {

    @Test
    void aLiveQueryKeepsTheVariablesAndZoneThatItStartedWith() {
        TestApp app = startWithTable("spring.datasource.hikari.maximum-pool-size=1");
        List<List<String>> results = new CopyOnWriteArrayList<>();
        app.execute("SET @tenant = 1, time_zone = '+02:00'");
        app.observer()
                .watch(
                        "SELECT concat(v, hour(from_unixtime(0))) FROM t WHERE id = @tenant",
                        List.of(),
                        FIRST,
                        results::add);
        app.execute("SET @tenant = 2, time_zone = '+05:00'", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        app.awaitDelivery();

        assertThat(results).containsExactly(List.of(), List.of("a2"));
        assertThat(app.jdbc().queryForObject("SELECT concat(@tenant, @@time_zone)", String.class))
                .isEqualTo("2+05:00");
    }
}
