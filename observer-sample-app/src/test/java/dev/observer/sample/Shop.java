package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseObserver;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.StringUtils;

/** The running shop, on a database of its own. */
final class Shop implements AutoCloseable {
    private final ConfigurableApplicationContext context;

    Shop(Path folder, int port, String... more) {
        String[] defaults = {"--server.port=" + port, "--shop.file=" + folder.resolve("shop.db")};
        context = SpringApplication.run(ShopApplication.class, StringUtils.concatenateStringArrays(defaults, more));
    }

    URI address() {
        return URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/");
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    String get(String path) throws Exception {
        return send(HttpRequest.newBuilder(address().resolve(path))).body();
    }

    /** It returns once all that follows from the request has been delivered. */
    HttpResponse<String> post(String path, String json) throws Exception {
        HttpResponse<String> response = send(HttpRequest.newBuilder(address().resolve(path))
                .headers("Content-Type", "application/json", "Idempotency-Key", "key")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
        // Twice, since listeners write too.
        for (int round = 0; round < 2; round++) {
            assertThat(bean(DatabaseObserver.class).awaitDelivery(Duration.ofSeconds(30)))
                    .isTrue();
        }
        return response;
    }

    HttpResponse<String> request(String method, String path, String json) throws Exception {
        return send(HttpRequest.newBuilder(address().resolve(path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json)));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        context.close();
    }
}
