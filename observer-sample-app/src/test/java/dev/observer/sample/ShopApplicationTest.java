package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseObserver;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class ShopApplicationTest {

    @Test
    void logsItsFirstWritesAndAnOrderThatIsPlaced(@TempDir Path folder, CapturedOutput output) throws Exception {
        try (ConfigurableApplicationContext shop = SpringApplication.run(
                ShopApplication.class,
                "--server.port=0",
                "--spring.datasource.url=jdbc:sqlite:" + folder.resolve("shop.db"))) {
            assertThat(post(shop, "{\"customer\": \"a visitor\", \"product\": \"cocoa\", \"quantity\": 3}")
                            .statusCode())
                    .isEqualTo(201);
            assertThat(post(shop, "{\"customer\": \"refused\", \"product\": \"soup\", \"quantity\": 1}")
                            .body())
                    .contains("no such product");
            assertThat(shop.getBean(DatabaseObserver.class).awaitDelivery(Duration.ofSeconds(30)))
                    .isTrue();
        }

        assertThat(output.getAll())
                .containsSubsequence(
                        "CREATED orders",
                        "INSERT products",
                        "Order 1 is now PAID",
                        "stock=9997",
                        "INSERT orders",
                        "customer=a visitor")
                .doesNotContain("refused");
    }

    private static HttpResponse<String> post(ConfigurableApplicationContext shop, String json) throws Exception {
        URI orders =
                URI.create("http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port") + "/orders");
        HttpRequest request = HttpRequest.newBuilder(orders)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }
}
