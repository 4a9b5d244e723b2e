package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DatabaseObserver;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.StringUtils;

/** The running shop, on a database of its own. */
final class Shop implements AutoCloseable {
    private final ConfigurableApplicationContext context;
    private final Path folder;

    Shop(Path folder, int port, String... more) {
        this.folder = folder;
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

    HttpResponse<String> post(String path, String json) throws Exception {
        return post(path, json, UUID.randomUUID().toString());
    }

    /** It returns once all that follows from the request has been delivered. */
    HttpResponse<String> post(String path, String json, String key) throws Exception {
        HttpResponse<String> response = send(HttpRequest.newBuilder(address().resolve(path))
                .headers("Content-Type", "application/json", "Idempotency-Key", key)
                .POST(HttpRequest.BodyPublishers.ofString(json)));
        awaitDelivery();
        return response;
    }

    /** A connection that Observer does not wrap, as the sqlite3 program's is. */
    Connection anotherProgram() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db") + "?busy_timeout=10000");
    }

    void writeFromOutside(String sql) throws SQLException {
        try (Connection connection = anotherProgram();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
        awaitDelivery();
    }

    void awaitDelivery() {
        // Twice, since listeners write too.
        for (int round = 0; round < 2; round++) {
            assertThat(bean(DatabaseObserver.class).awaitDelivery(Duration.ofSeconds(30)))
                    .isTrue();
        }
    }

    HttpResponse<String> request(String method, String path, String json) throws Exception {
        return send(HttpRequest.newBuilder(address().resolve(path))
                .headers(
                        "Content-Type",
                        "application/json",
                        "Idempotency-Key",
                        UUID.randomUUID().toString())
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
