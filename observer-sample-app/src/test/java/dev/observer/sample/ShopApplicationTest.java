package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;

@ExtendWith(OutputCaptureExtension.class)
class ShopApplicationTest {
    private static final String ORDER = "{\"customer\": \"a visitor\", \"product\": \"cocoa\", \"quantity\": 3}";

    @Test
    void logsItsFirstWritesAndAnOrderThatIsPlaced(@TempDir Path folder, CapturedOutput output) throws Exception {
        try (Shop shop = new Shop(folder, 0)) {
            assertThat(shop.post("orders", ORDER).statusCode()).isEqualTo(201);
            assertThat(shop.post("orders", "{\"customer\": \"refused\", \"product\": \"soup\", \"quantity\": 1}")
                            .body())
                    .contains("no such product");
        }
        assertThat(output.getAll())
                .containsSubsequence(
                        "CREATED orders",
                        "INSERT products",
                        "Order 1 is now PAID",
                        "stock=9997",
                        "INSERT orders",
                        "customer=a visitor")
                .contains("Printed the receipt for order 2")
                .doesNotContain("refused", "WARN", "ERROR");
    }

    @Test
    void theRecipesWork(@TempDir Path folder) throws Exception {
        try (Shop shop = new Shop(folder, 0)) {
            assertThat(shop.get("products")).doesNotContain("9997");
            shop.post("orders", ORDER);
            assertThat(shop.get("products")).contains("9997");
            assertThat(shop.get("orders/search?word=Visitor")).isEqualTo("[2]");

            assertThat(List.of(
                            shop.post("payments", "{\"order\": 2}", "key"),
                            shop.post("payments", "{\"order\": 2}", "key")))
                    .extracting(HttpResponse::statusCode)
                    .containsExactly(202, 200);
            assertThat(shop.bean(JdbcTemplate.class)
                            .queryForList(
                                    "SELECT what || ' by ' || coalesce(who, 'the shop') FROM audit WHERE order_id = 2 ORDER BY rowid",
                                    String.class))
                    .satisfiesExactly(
                            line -> assertThat(line).startsWith("INSERT").endsWith("by POST /orders"),
                            line -> assertThat(line).isEqualTo("UPDATE [status, updated_at] by the shop"));

            assertThat(shop.get("actuator/health/observer")).contains("\"status\":\"UP\"", "search-index");
            assertThat(shop.get("actuator/observer"))
                    .contains("main.orders", "receipts")
                    .doesNotContain("visitor");
            assertThat(shop.get("actuator/metrics/observer.consumer.lag")).contains("audit");
        }
    }

    @Test
    void migratesWhileOthersOrder(@TempDir Path folder) throws Exception {
        try (Shop shop = new Shop(folder, 0)) {
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Void> ordering = CompletableFuture.runAsync(() -> {
                while (!done.get()) {
                    shop.bean(Orders.class).place(new NewOrder("a visitor", "tea", 1, null));
                    LockSupport.parkNanos(5_000_000);
                }
            });
            try {
                for (int i = 0; i < 5; i++) {
                    shop.bean(Demonstrations.class).migration();
                }
            } finally {
                done.set(true);
                ordering.get();
            }
            assertThat(shop.bean(JdbcTemplate.class)
                            .queryForObject(
                                    "SELECT count(*) FROM offer_history WHERE type = 'SQL' AND success", Integer.class))
                    .isEqualTo(5);
        }
    }

    @Test
    void saysThatTheDatabaseIsLocked(@TempDir Path folder) throws Exception {
        String url = "--spring.datasource.url=jdbc:sqlite:" + folder.resolve("shop.db")
                + "?journal_mode=WAL&busy_timeout=500&transaction_mode=IMMEDIATE";
        try (Shop shop = new Shop(folder, 0, url);
                Connection other = shop.anotherProgram();
                Statement statement = other.createStatement()) {
            shop.awaitDelivery();
            statement.execute("BEGIN IMMEDIATE");
            HttpResponse<String> refused = shop.request("POST", "orders", ORDER);
            statement.execute("ROLLBACK");

            assertThat(refused.statusCode()).isEqualTo(503);
            assertThat(refused.body()).contains("may have locked it");
            assertThat(shop.post("orders", ORDER).statusCode()).isEqualTo(201);
        }
    }

    @Test
    void opensAFileOfTheFirstSchemaAndReusesNoneOfItsNumbers(@TempDir Path folder) throws Exception {
        Path released = Files.createDirectory(folder.resolve("migrations"));
        Files.copy(Path.of("src/main/resources/db/migration/sqlite/V1__shop.sql"), released.resolve("V1__shop.sql"));
        Flyway first = Flyway.configure()
                .dataSource("jdbc:sqlite:" + folder.resolve("shop.db"), "", "")
                .locations("filesystem:" + released)
                .load();
        first.migrate();
        new JdbcTemplate(first.getConfiguration().getDataSource())
                .batchUpdate(
                        "INSERT INTO orders VALUES (1, 'ann', 'tea', 1, 'NEW', datetime(), datetime(), 'kept')",
                        "INSERT INTO orders VALUES (2, 'bob', 'soup', 1, 'NEW', datetime(), datetime(), NULL)",
                        "INSERT INTO audit VALUES ('a change', 7, 'DELETE', NULL)");

        try (Shop shop = new Shop(folder, 0)) {
            shop.post("orders", ORDER);

            assertThat(shop.bean(Orders.class).all()).extracting(Order::id).containsExactly(1L, 2L, 8L);
            assertThat(shop.get("orders")).contains("kept");
            assertThat(shop.get("orders/search?word=japan")).isEqualTo("[1]");
            assertThat(shop.get("actuator/health/observer")).doesNotContain("DEGRADED");
            assertThat(shop.bean(JdbcTemplate.class)
                            .queryForList("SELECT what FROM audit WHERE order_id < 7", String.class))
                    .isNotEmpty()
                    .allMatch(line -> line.startsWith("MISSED"));
        }
    }
}
