package dev.observer.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import tools.jackson.databind.json.JsonMapper;

/** The manual's examples are these classes, and do what it says. */
class ExamplesTest {

    /** A block of code that follows a link to a file is a part of that file. */
    @ParameterizedTest
    @CsvSource({"README.md, 3", "docs/recipes.md, 8", "docs/events.md, 1", "docs/testing.md, 1"})
    void theManualQuotesTheFilesThatAreBuilt(String name, int quotes) throws IOException {
        Path page = Path.of("..", name);
        List<MatchResult> examples = Pattern.compile("(?s)\\]\\(([^)]+)\\):\\s+```(?:java|kotlin|sql|yaml)(.*?)```")
                .matcher(Files.readString(page))
                .results()
                .filter(example -> example.group(1).contains("/src/"))
                .toList();

        assertThat(examples).hasSizeGreaterThanOrEqualTo(quotes);
        for (MatchResult example : examples) {
            assertThat(Files.readString(page.resolveSibling(example.group(1))))
                    .containsIgnoringWhitespaces(example.group(2));
        }
    }

    @Test
    void theListenersWork() throws IOException {
        Queue<Integer> answers = new ConcurrentLinkedQueue<>(List.of(503, 200, 422));
        List<String> requests = new CopyOnWriteArrayList<>();
        HttpServer partner = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        partner.createContext("/", exchange -> {
            requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(answers.isEmpty() ? 200 : answers.remove(), -1);
            exchange.close();
        });
        partner.start();
        try (SqliteDatabase database = new SqliteDatabase("journal_mode=WAL&busy_timeout=20000");
                TestApp app = start(database, partner.getAddress().getPort())) {
            placeAndPayAsAnn(app);

            TestApp.eventually(
                    () -> assertThat(app.status("webhook").deadLetters()).isOne());
            assertThat(requests).hasSize(3);
            assertThat(requests.subList(0, 2)).allMatch(body -> body.contains("\"operation\":\"INSERT\""));
            assertThat(requests.get(2)).contains("\"status\":\"PAID\"");
            app.awaitDelivery();
            assertThat(
                            column(
                                    app,
                                    "SELECT changed_by || ' ' || ifnull(old_row ->> 'status', '-') || ' ' || (new_row ->> 'status') FROM audit"))
                    .containsExactly("ann - NEW", "ann NEW PAID");
            assertThat(app.bean(OrderSearch.class).documents()).isEqualTo(Map.of(1L, "ann Tea"));
            assertThat(app.bean(ProductCache.class).find("tea"))
                    .map(ProductCache.Product::price)
                    .hasValue(4);

            // Another program writes.
            database.execute(
                    "INSERT INTO products VALUES ('chai', 'Chai', 5)",
                    "UPDATE orders SET product = 'chai'",
                    "DELETE FROM products WHERE code = 'tea'");
            TestApp.eventually(() -> {
                assertThat(app.bean(OrderSearch.class).documents()).isEqualTo(Map.of(1L, "ann Chai"));
                assertThat(app.bean(ProductCache.class).find("chai")).isPresent();
                assertThat(app.bean(ProductCache.class).find("tea")).isEmpty();
            });
        } finally {
            partner.stop(0);
        }
    }

    private static TestApp start(SqliteDatabase database, int partnersPort) {
        return database.start(
                ExampleApplication.class,
                OrderWebhook.class,
                ProductCache.class,
                AuditTrail.class,
                OrderSearch.class,
                new JsonMapper(),
                "observer.tables=orders",
                "observer.retry.initial-delay=20ms",
                "partner.url=http://127.0.0.1:" + partnersPort);
    }

    private static void placeAndPayAsAnn(TestApp app) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
        try {
            app.execute(
                    "INSERT INTO products VALUES ('tea', 'Tea', 3)",
                    "UPDATE products SET price = 4",
                    "INSERT INTO orders VALUES (1, 'ann', 30, 'NEW', 'tea')",
                    "UPDATE orders SET status = 'PAID'");
        } finally {
            SecurityContextHolder.clearContext();
        }
    }

    private static List<String> column(TestApp app, String query) {
        return app.jdbc().queryForList(query, String.class);
    }
}
