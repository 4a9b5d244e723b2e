package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.dialect.JsonText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** One consumer's producer. It sends without waiting, and waits for all acknowledgements before the cursor may move. */
final class KafkaSender implements AutoCloseable {

    private static final int MOST_TOMBSTONES_UNDER_WAY = 10_000;

    private final Map<String, Object> settings;
    private final List<Sent> unacknowledged = new ArrayList<>();
    private final Set<String> topicsThatNeedKeys = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Producer<String, String> producer;

    private record Sent(String topic, boolean keyed, Future<RecordMetadata> acknowledgement) {
        /** Whether it was refused as a compacted topic refuses a row of a table without a primary key. */
        boolean lackedAKey() {
            try {
                if (!keyed && acknowledgement.isDone()) {
                    acknowledgement.get();
                }
            } catch (ExecutionException failure) {
                return failure.getCause() instanceof InvalidRecordException;
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
            return false;
        }
    }

    KafkaSender(Map<String, Object> applications, String consumer) {
        settings = new HashMap<>(applications);
        settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        // Whatever the application has chosen for its own records, these must be neither lost nor reordered.
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
        settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 5);
        settings.remove(ProducerConfig.RETRIES_CONFIG);
        // Kafka keeps order only within a partition, so the key alone must choose it.
        settings.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
        settings.remove(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG);
        settings.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-" + consumer);
    }

    void send(String topic, @Nullable String key, @Nullable String value, Map<String, String> headers) {
        String needed = key == null && topicsThatNeedKeys.contains(topic)
                ? JsonText.of(Map.of(KafkaRelay.ID_HEADER, String.valueOf(headers.get(KafkaRelay.ID_HEADER))))
                : key;
        send(new ProducerRecord<>(topic, needed, value), headers);
    }

    void sendToEveryPartition(String topic, String key, String value, IntFunction<Map<String, String>> headers) {
        int partitions = withProducer(open -> open.partitionsFor(topic)).size();
        for (int partition = 0; partition < partitions; partition++) {
            send(new ProducerRecord<>(topic, partition, key, value), headers.apply(partition));
        }
    }

    /** One change can need any number of these. */
    void sendTombstone(String topic, int partition, String key, Map<String, String> headers) {
        send(new ProducerRecord<>(topic, partition, key, null), headers);
        if (unacknowledged.size() >= MOST_TOMBSTONES_UNDER_WAY) {
            awaitAcknowledgements();
        }
    }

    TopicReader openReader() {
        return new TopicReader(settings);
    }

    private void send(ProducerRecord<String, String> record, Map<String, String> headers) {
        headers.forEach((name, text) -> record.headers().add(name, text.getBytes(UTF_8)));
        Sent sent = new Sent(record.topic(), record.key() != null, withProducer(open -> open.send(record)));
        unacknowledged.add(sent);
        // Where it has failed at once, as with no broker, each further record would wait just as long.
        if (sent.acknowledgement().isDone()) {
            await(sent);
        }
    }

    private <T> T withProducer(Function<Producer<String, String>, T> work) {
        Producer<String, String> open = producer;
        if (open == null) {
            open = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            producer = open;
        }
        try {
            return work.apply(open);
        } catch (RuntimeException failure) {
            throw failed(failure);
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

    private void await(Sent sent) {
        try {
            sent.acknowledgement().get();
        } catch (ExecutionException failure) {
            // A record with a key fails too where it shares a batch with one that is refused.
            unacknowledged.stream().filter(Sent::lackedAKey).forEach(other -> topicsThatNeedKeys.add(other.topic()));
            throw failed(
                    failure.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failure));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the broker", interrupted);
        }
    }

    // A producer does not tell whether it is in a fatal state, so only a failure that is known to pass leaves it in
    // use.
    private RuntimeException failed(RuntimeException failure) {
        if (!(failure instanceof RetriableException)) {
            close();
        }
        return failure;
    }

    /** The next record opens a new producer. */
    @Override
    public void close() {
        Producer<String, String> open = producer;
        producer = null;
        if (open != null) {
            open.close(Duration.ZERO);
        }
    }
}
