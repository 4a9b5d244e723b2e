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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import tools.jackson.databind.json.JsonMapper;

/** The manual's examples are these classes, and do what it says. */
@ExtendWith(OutputCaptureExtension.class)
class ExamplesTest {

    @Test
    void theManualShowsTheFilesThatAreBuilt() throws IOException {
        Path docs = Path.of("..", "docs");
        String page = Files.readString(docs.resolve("examples.md"));
        List<MatchResult> examples = Pattern.compile("(?s)\\]\\((\\.\\./[^)]+)\\):\\s+```\\w+(.*?)```")
                .matcher(page)
                .results()
                .toList();

        assertThat(examples).hasSize(8).hasSize(page.split("```", -1).length / 2);
        for (MatchResult example : examples) {
            String file = Files.readString(docs.resolve(example.group(1)));
            assertThat(example.group(2)).isEqualToIgnoringWhitespace(file.replaceFirst("^package .*;", ""));
        }
    }

    @Test
    void theListenersWork(CapturedOutput output) throws IOException {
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
            assertThat(output).contains("Ship order 1 to 1 High Street, Leeds");
            assertThat(
                            column(
                                    app,
                                    "SELECT changed_by || ' ' || ifnull(old_row ->> 'status', '-') || ' ' || (new_row ->> 'status') FROM audit"))
                    .containsExactly("ann - NEW", "ann NEW PAID");
            assertThat(column(app, "SELECT total FROM customer_totals")).containsExactly("30");
            assertThat(app.bean(ProductCache.class).find("tea"))
                    .map(ProductCache.Product::price)
                    .hasValue(4);

            // Another program's writes are a gap.
            database.execute("UPDATE orders SET amount = 50", "UPDATE products SET code = 'chai'");
            TestApp.eventually(() -> {
                assertThat(column(app, "SELECT total FROM customer_totals")).containsExactly("50");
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
                CustomerTotals.class,
                ShippingLabels.class,
                new JsonMapper(),
                "observer.tables=orders",
                "observer.retry.initial-delay=20ms",
                "logging.level.dev.observer.examples=info",
                "partner.url=http://127.0.0.1:" + partnersPort);
    }

    private static void placeAndPayAsAnn(TestApp app) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));
        try {
            app.execute(
                    "INSERT INTO products VALUES ('tea', 'Tea', 3)",
                    "UPDATE products SET price = 4",
                    "INSERT INTO orders VALUES (1, 'ann', 30, 'NEW', '{\"lines\": [\"1 High Street\"], \"city\": \"Leeds\"}')",
                    "UPDATE orders SET status = 'PAID'");
        } finally {
            SecurityContextHolder.clearContext();
        }
    }

    private static List<String> column(TestApp app, String query) {
        return app.jdbc().queryForList(query, String.class);
    }
}
