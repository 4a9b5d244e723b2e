package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.lang.management.ManagementFactory;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Drives Actuator on an instance that only publishes, while the consumers run on another. */
class OperatingTest {

    private static final String INDEX = "actuator/observer/search-index";

    private static Shop worker;
    private static Shop operator;
    private static JdbcTemplate jdbc;

    @BeforeAll
    static void start(@TempDir Path folder) {
        worker = new Shop(folder, 0, "--observer.retry.initial-delay=1h");
        operator = new Shop(
                folder,
                0,
                "--observer.consumers.exclude=*",
                "--management.endpoint.observer.access=unrestricted",
                "--management.endpoint.observer.show-values=always",
                "--spring.jmx.enabled=true",
                "--management.endpoints.jmx.exposure.include=observer");
        jdbc = operator.bean(JdbcTemplate.class);
    }

    @AfterAll
    static void stop() {
        operator.close();
        worker.close();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(assertion);
    }

    private static JsonNode show(Shop shop, String query) throws Exception {
        return JsonMapper.shared().readTree(shop.get(INDEX + query));
    }

    /** The JSON has single quotes for double ones. */
    private static String post(String path, String json) throws Exception {
        HttpResponse<String> response = operator.request("POST", path, json.replace('\'', '"'));
        return response.statusCode() + " " + response.body().replace("\\\"", "'");
    }

    private static void act(String json) throws Exception {
        assertThat(post(INDEX, json)).startsWith("200 ");
    }

    private static void order(String customer) throws Exception {
        assertThat(post("orders", "{'customer': '" + customer + "', 'product': 'tea', 'quantity': 1}"))
                .startsWith("201 ");
    }

    private static int indexed(String customer) {
        return jdbc.queryForList("SELECT 1 FROM search_index WHERE words LIKE ?", customer + " %")
                .size();
    }

    private static void awaitIndexed(String customer) {
        eventually(() -> assertThat(indexed(customer)).as(customer).isOne());
    }

    @Test
    void pausesRewindsResnapshotsAndResumes() throws Exception {
        order("ann");
        awaitIndexed("ann");
        act("{'action': 'pause'}");
        Instant paused = Instant.now();
        worker.post("orders", "{\"customer\": \"bob\", \"product\": \"tea\", \"quantity\": 1}");
        assertThat(indexed("bob")).isZero();
        assertThat(show(worker, "").get("state").asString()).isEqualTo("PAUSED");
        act("{'action': 'resume'}");
        awaitIndexed("bob");

        jdbc.update("DELETE FROM search_index");
        act("{'action': 'rewind', 'from': '" + paused + "'}");
        awaitIndexed("bob");
        assertThat(indexed("ann")).isZero();

        act("{'action': 'resnapshot', 'tables': 'orders'}");
        awaitIndexed("ann");
        awaitIndexed("bob");
        jdbc.update("DELETE FROM search_index");
        act("{'action': 'resnapshot'}");
        awaitIndexed("ann");
    }

    @Test
    void skipsPoisonAndRetriesOrDiscardsIt() throws Exception {
        jdbc.execute(
                "CREATE TRIGGER poison BEFORE INSERT ON search_index WHEN NEW.words LIKE 'poison%' BEGIN SELECT RAISE(ABORT, 'confidential'); END");
        for (String customer : new String[] {"poison1", "poison2"}) {
            order(customer);
            eventually(() -> assertThat(show(operator, "").get("failing").toString())
                    .contains(customer, "\"key\"", "confidential"));
            assertThat(show(worker, "").toString())
                    .contains(
                            "\"orders\"",
                            "INSERT",
                            "Exception",
                            "\"attempts\":",
                            "\"firstFailedAt\":\"2",
                            "\"nextTryAt\":\"2")
                    .doesNotContain("poison", "\"key\"", "confidential");
            act("{'action': 'skip'}");
            eventually(() ->
                    assertThat(show(operator, "").get("parked").toString()).contains(customer));
        }
        long first = show(operator, "?limit=1").at("/parked/0/id").asLong();
        long second = show(operator, "?afterId=" + first).at("/parked/0/id").asLong();
        assertThat(second).isGreaterThan(first);

        jdbc.execute("DROP TRIGGER poison");
        act("{'action': 'discard', 'id': " + first + "}");
        act("{'action': 'retry', 'id': " + second + "}");
        awaitIndexed("poison2");
        assertThat(indexed("poison1")).isZero();
        act("{'action': 'retry'}");
        eventually(() -> assertThat(operator.get("actuator/health")).doesNotContain("DEGRADED"));
    }

    @Test
    void refusesBadInputWithItsCause() throws Exception {
        assertThat(post("actuator/observer/search-indx", "{'action': 'pause'}"))
                .startsWith("404 ")
                .contains("Did you mean 'search-index'");
        assertThat(post(INDEX, "{'action': 'discard', 'id': 7}"))
                .startsWith("404 ")
                .contains("no dead letter 7");
        Map.of(
                        "{}", "must be one of",
                        "{'action': 'puase'}", "Did you mean 'pause'",
                        "{'action': 'discard'}", "'id' must be given",
                        "{'action': 'skip'}", "not failing",
                        "{'action': 'skip', 'id': 7}", "takes no 'id'",
                        "{'action': 'rewind', 'from': 'yesterday'}", "with its offset",
                        "{'action': 'rewind', 'from': '2001-01-01T00:00:00+01:00'}", "oldest time",
                        "{'action': 'resnapshot', 'tables': 'orders,audit'}", "no table 'audit'",
                        "{'action': 'resnapshot', 'tables': 'a.b.c'}", "not a table name")
                .forEach((json, cause) -> eventually(
                        () -> assertThat(post(INDEX, json)).startsWith("400 ").contains(cause)));
        assertThat(operator.request("GET", INDEX + "?limit=0", "").statusCode()).isEqualTo(400);
    }

    @Test
    void isReadOnlyUnlessConfiguredOtherwise() throws Exception {
        assertThat(worker.request("POST", INDEX, "{\"action\": \"pause\"}").statusCode())
                .isEqualTo(405);
        assertThat(worker.request("DELETE", INDEX, "").statusCode()).isEqualTo(405);
    }

    @Test
    void removesAConsumer() throws Exception {
        assertThat(operator.request("DELETE", "actuator/observer/audit", "").statusCode())
                .isEqualTo(200);
        assertThat(worker.request("GET", "actuator/observer/audit", "").statusCode())
                .isEqualTo(404);
        assertThat(operator.request("DELETE", "actuator/observer/audit", "").body())
                .contains("no durable consumer");
    }

    @Test
    void worksOverJmx() throws Exception {
        assertThat(jmx("act", "inbox", "pause", "", null, null, null))
                .asString()
                .contains("state=PAUSED");
        assertThat(jmx("consumer", "inbox", null, null, null)).asString().contains("state=PAUSED", "parked=[]");
        assertThat(jmx("act", "inbox", "resume", null, null, null, null))
                .asString()
                .contains("state=ACTIVE");
        assertThatThrownBy(() -> jmx("remove", "inbx", null)).hasStackTraceContaining("Did you mean \"inbox\"");
    }

    private static Object jmx(String operation, Object... arguments) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        return server.invoke(
                new ObjectName("org.springframework.boot:type=Endpoint,name=Observer"),
                operation,
                arguments,
                Collections.nCopies(arguments.length, String.class.getName()).toArray(String[]::new));
    }
}
