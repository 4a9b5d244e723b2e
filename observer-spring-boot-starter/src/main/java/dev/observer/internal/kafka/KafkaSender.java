package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** One consumer's producer. It sends without waiting, and waits for all acknowledgements before the cursor may move. */
final class KafkaSender implements AutoCloseable {
    private final Map<String, Object> settings;
    private final List<Future<RecordMetadata>> unacknowledged = new ArrayList<>();
    private volatile @Nullable Producer<String, String> producer;

    KafkaSender(Map<String, Object> applications, String consumer) {
        settings = new HashMap<>(applications);
        settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        // Whatever the application has chosen for its own records, these must be neither lost nor reordered.
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 5);
        settings.remove(ProducerConfig.RETRIES_CONFIG);
        settings.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-" + consumer);
    }

    void send(String topic, @Nullable String key, @Nullable String value, Map<String, String> headers) {
        Producer<String, String> open = producer;
        if (open == null) {
            open = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            producer = open;
        }
        ProducerRecord<String, String> record =
                new ProducerRecord<>(topic.replaceAll("[^A-Za-z0-9._-]", "_"), key, value);
        headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        Future<RecordMetadata> sent = open.send(record);
        unacknowledged.add(sent);
        // Where it has failed at once, as with no broker, each further record would wait just as long.
        if (sent.isDone()) {
            await(sent);
        }
    }

    void awaitAcknowledgements() {
        unacknowledged.forEach(this::await);
        forget();
    }

    /** What is still on its way will be sent again. */
    void forget() {
        unacknowledged.clear();
    }

    private void await(Future<RecordMetadata> sent) {
        try {
            sent.get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the broker", interrupted);
        }
    }

    @Override
    public void close() {
        Producer<String, String> open = producer;
        producer = null;
        if (open != null) {
            open.close(Duration.ZERO);
        }
    }
}
