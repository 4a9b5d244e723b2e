package dev.observer.examples;

import dev.observer.ChangeListener;
import dev.observer.NonRetryableException;
import dev.observer.RowChange;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
class OrderWebhook {
    private final HttpClient http = HttpClient.newHttpClient();
    private final JsonMapper json;
    private final URI partner;

    OrderWebhook(JsonMapper json, @Value("${partner.url}") URI partner) {
        this.json = json;
        this.partner = partner;
    }

    @ChangeListener(tables = "orders", durable = "webhook", coalesce = true)
    void send(RowChange change) throws IOException, InterruptedException {
        post(json.writeValueAsString(change), change.id());
    }

    private void post(String body, String idempotencyKey) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(partner)
                .timeout(Duration.ofSeconds(10))
                .header("Content-Type", "application/json")
                .header("Idempotency-Key", idempotencyKey)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        int status = http.send(request, BodyHandlers.discarding()).statusCode();
        if (status == 422) {
            throw new NonRetryableException("The partner refuses this change");
        }
        if (status >= 300) {
            throw new IOException("The partner answered " + status);
        }
    }
}
