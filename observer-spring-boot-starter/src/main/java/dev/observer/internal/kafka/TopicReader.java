package dev.observer.internal.kafka;

import dev.observer.internal.support.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads back what the relay has sent, under the producer's login. It joins no group. */
final class TopicReader implements AutoCloseable {

    private static final Duration POLL = Duration.ofMillis(200);

    private final KafkaConsumer<String, String> consumer;
    private final Duration timeout;

    /** The offsets of a partition's records. {@code end} is that of the next. */
    record Range(TopicPartition partition, long start, long end) {}

    TopicReader(Map<String, Object> producerSettings) {
        Map<String, Object> settings = new HashMap<>(producerSettings);
        String millis = String.valueOf(settings.getOrDefault(ProducerConfig.MAX_BLOCK_MS_CONFIG, 60_000));
        timeout = Duration.ofMillis(Math.min(Long.parseLong(millis.strip()), Integer.MAX_VALUE));
        // Boot gives a producer the properties that are meant for all clients.
        settings.keySet().removeIf(key -> key.startsWith("group."));
        settings.remove(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    Set<String> topics() {
        return consumer.listTopics(timeout).keySet();
    }

    /** Of the partitions that have records. A topic that does not exist has none. */
    List<Range> ranges(String topic) {
        List<TopicPartition> partitions = consumer.partitionsFor(topic, timeout).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, timeout);
        return consumer.endOffsets(partitions, timeout).entrySet().stream()
                .map(end -> new Range(end.getKey(), starts.getOrDefault(end.getKey(), 0L), end.getValue()))
                .filter(range -> range.start() < range.end())
                .toList();
    }

    /** {@code check} runs now and then, and may end the reading by throwing. */
    void read(Range range, Runnable check, Consumer<ConsumerRecord<String, String>> reader) {
        TopicPartition partition = range.partition();
        consumer.assign(List.of(partition));
        consumer.seek(partition, range.start());
        Deadline stuck = Deadline.after(timeout);
        for (long next = range.start(); next < range.end(); ) {
            check.run();
            consumer.poll(POLL).forEach(reader);
            long reached = consumer.position(partition, timeout);
            if (reached > next) {
                stuck = Deadline.after(timeout);
            } else if (stuck.hasPassed()) {
                throw new TimeoutException(
                        "No record of " + partition + " could be read for " + timeout.toMillis() + " ms");
            }
            next = reached;
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
