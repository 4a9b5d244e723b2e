package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.internal.kafka.OutdatedKeys.RecordKey;
import dev.observer.internal.kafka.OutdatedKeys.Version;
import dev.observer.internal.kafka.TopicReader.Range;
import dev.observer.internal.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Headers;

/**
 * Ends the rows that have gone without a change of their own. Only the topic knows their keys, so it is read back. That
 * keeps no state, and so can be broken off and done again anywhere.
 */
final class Tombstones {

    private final KafkaSender sender;
    private final RelaySession session;

    /** Where each partition's rows have all been ended, so that a table which is truncated often is not read from its start. */
    private final Map<TopicPartition, Long> endedUpTo = new HashMap<>();

    Tombstones(KafkaSender sender, RelaySession session) {
        this.sender = sender;
        this.session = session;
    }

    /**
     * Sends a tombstone for each of the table's keys that has no current record.
     *
     * @param cause the start of their ids
     */
    void send(TopicReader reader, TableName table, String topic, String cause, Predicate<Headers> isCurrent) {
        sender.awaitAcknowledgements();
        List<Range> ranges = reader.ranges(topic).stream().map(this::unended).toList();
        Predicate<String> isOfTable = Envelopes.isOf(table);
        Map<TopicPartition, Long> ended = new HashMap<>();
        try (OutdatedKeys keys = new OutdatedKeys(
                ranges.stream().mapToLong(range -> range.end() - range.start()).sum())) {
            for (Range range : ranges) {
                ended.put(range.partition(), range.end());
                reader.read(range, session::check, record -> {
                    if (record.key() == null || record.key().equals(RowRelay.TRUNCATE_KEY)) {
                        return;
                    }
                    RecordKey key = new RecordKey(record.partition(), record.key());
                    if (record.value() == null || !isOfTable.test(record.value())) {
                        keys.add(key, Version.TOMBSTONE);
                    } else if (isCurrent.test(record.headers())) {
                        keys.add(key, Version.CURRENT);
                        ended.remove(range.partition());
                    } else {
                        keys.add(key, Version.OUTDATED);
                    }
                });
            }
            keys.forEach(key -> {
                session.check();
                UUID digest =
                        UUID.nameUUIDFromBytes((topic + "/" + key.partition() + "/" + key.text()).getBytes(UTF_8));
                sender.sendTombstone(
                        topic, key.partition(), key.text(), Map.of(KafkaRelay.ID_HEADER, cause + ":" + digest));
            });
        } catch (TopicAuthorizationException refused) {
            session.warn(
                    "rows that have gone from " + table + " stay in the topic " + topic
                            + ", because the producer's login may not read it. Grant it Read on the topic, and call DurableConsumers.resnapshot.");
            return;
        }
        sender.awaitAcknowledgements();
        endedUpTo.putAll(ended);
    }

    private Range unended(Range range) {
        long ended = endedUpTo.getOrDefault(range.partition(), 0L);
        // It lies beyond the end if the topic has been made anew.
        return ended > range.start() && ended <= range.end() ? new Range(range.partition(), ended, range.end()) : range;
    }
}
