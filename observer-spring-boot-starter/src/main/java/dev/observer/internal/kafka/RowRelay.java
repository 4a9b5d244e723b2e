package dev.observer.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.observer.DatabaseEvent;
import dev.observer.Position;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.internal.delivery.Listener;
import dev.observer.internal.dialect.JsonText;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Keeps a topic for each table, in which each key's last record is its row. */
final class RowRelay implements Listener {

    /** A compacted topic needs a key, and no row has this one. */
    static final String TRUNCATE_KEY = "{}";

    private static final String SNAPSHOT_HEADER = "observer-snapshot";
    private static final Pattern POSITION = Pattern.compile("[0-9a-f]{1,16}-\\d{1,18}-\\d{1,18}");
    private static final String LABEL_PART = "(\"(?:[^\"]++|\"\")*+\"|[^.]++)";
    private static final Pattern LABEL = Pattern.compile("(?:" + LABEL_PART + "\\.)?" + LABEL_PART);

    private final KafkaSender sender;
    private final RelaySession session;
    private final Options options;
    private final TopicNames topics;
    private final Tombstones tombstones;

    /**
     * The id of each table's snapshot, while that is under way and the topic had records before. It is stored, since the
     * snapshot may go on elsewhere. Each record bears it meanwhile, so that at the end those without are the rows that have gone.
     */
    private final Map<String, String> snapshots;

    record Options(String topicPrefix, String defaultSchema, boolean snapshot, boolean truncateEvents) {}

    RowRelay(KafkaSender sender, RelaySession session, Options options) {
        this.sender = sender;
        this.session = session;
        this.options = options;
        this.tombstones = new Tombstones(sender, session);
        this.snapshots = new HashMap<>(session.snapshots());
        this.topics = new TopicNames(
                options.topicPrefix(),
                () -> {
                    try (TopicReader reader = sender.openReader()) {
                        return reader.topics();
                    }
                },
                session::tables);
    }

    @Override
    public void on(DatabaseEvent event) {
        if (event instanceof RowChange change) {
            relay(change);
        } else if (event instanceof SnapshotSignal signal) {
            follow(signal);
        } else if (event instanceof SchemaChange change && !options.snapshot()) {
            follow(change);
        }
    }

    private void relay(RowChange change) {
        // Of a keys-only table the key is all that is known.
        Row before = Objects.requireNonNullElse(change.before(), change.key());
        Row after = Objects.requireNonNullElse(change.after(), change.key());
        switch (change.operation()) {
            case INSERT -> send(change, "", after, Envelopes.of(change, "c", null, after));
            case SNAPSHOT -> send(change, "", after, Envelopes.of(change, "r", null, after));
            case TRUNCATE -> truncate(change);
            case DELETE -> delete(change, before);
            case UPDATE -> {
                if (Objects.equals(key(change, before), key(change, after))) {
                    send(change, "", after, Envelopes.of(change, "u", change.before(), after));
                } else {
                    // The old key's partition must receive that its row has gone.
                    delete(change, before);
                    send(change, ":create", after, Envelopes.of(change, "c", null, after));
                }
            }
        }
    }

    private void delete(RowChange change, Row before) {
        send(change, "", before, Envelopes.of(change, "d", before, null));
        if (key(change, before) != null) {
            send(change, ":tombstone", before, null);
        }
    }

    private void send(RowChange change, String idSuffix, Row keyed, @Nullable String value) {
        sender.send(topics.of(table(change)), key(change, keyed), value, headers(change, idSuffix));
    }

    private void truncate(RowChange change) {
        if (options.truncateEvents()) {
            sender.sendToEveryPartition(
                    topics.of(table(change)),
                    TRUNCATE_KEY,
                    Envelopes.of(change, "t", null, null),
                    partition -> headers(change, partition == 0 ? "" : ":" + partition));
        }
        endRowsBefore(change, table(change));
    }

    /** With snapshots, one follows and does this. A table that has been rebuilt keeps its rows, since nothing would send them again. */
    private void follow(SchemaChange change) {
        if (change.kind() == SchemaChange.Kind.DROPPED || change.kind() == SchemaChange.Kind.RENAMED) {
            TableName gone =
                    new TableName(change.schema(), Objects.requireNonNullElse(change.previousTable(), change.table()));
            if (session.wants(gone) && !session.tables().contains(gone)) {
                endRowsBefore(change, gone);
            }
        }
    }

    // On a retry the topic may have later rows already. A reader that drops repeats would not get those back.
    private void endRowsBefore(DatabaseEvent event, TableName table) {
        LogPosition end = LogPosition.of(event.position());
        try (TopicReader reader = sender.openReader()) {
            tombstones.send(reader, table, topics.of(table), event.position().toString(), headers -> {
                Matcher id = POSITION.matcher(text(headers, KafkaRelay.ID_HEADER));
                return id.lookingAt()
                        && LogPosition.of(Position.parse(id.group())).covers(end);
            });
        }
    }

    private void follow(SnapshotSignal signal) {
        Map<String, String> before = Map.copyOf(snapshots);
        try (TopicReader reader = sender.openReader()) {
            for (String label : signal.tables()) {
                TableName table = table(label);
                String topic = topics.of(table);
                String id = snapshots.remove(label);
                if (signal.kind() == SnapshotSignal.Kind.STARTED
                        && !reader.ranges(topic).isEmpty()) {
                    snapshots.put(label, signal.position().toString());
                } else if (signal.kind() == SnapshotSignal.Kind.FINISHED && id != null) {
                    tombstones.send(
                            reader,
                            table,
                            topic,
                            id,
                            headers -> text(headers, SNAPSHOT_HEADER).equals(id));
                }
            }
        }
        if (!snapshots.equals(before)) {
            session.store(snapshots);
        }
    }

    private static TableName table(RowChange change) {
        return new TableName(change.schema(), change.table());
    }

    /** Reads a name of {@link DatabaseEvent#tables()}. */
    private TableName table(String label) {
        Matcher parts = LABEL.matcher(label);
        Assert.state(parts.matches(), "not a table's label");
        return new TableName(
                parts.group(1) == null ? options.defaultSchema() : unquote(parts.group(1)), unquote(parts.group(2)));
    }

    private static String unquote(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }

    private Map<String, String> headers(RowChange change, String idSuffix) {
        String snapshot = snapshots.isEmpty()
                ? null
                : snapshots.get(change.tables().iterator().next());
        return snapshot == null
                ? Map.of(KafkaRelay.ID_HEADER, change.id() + idSuffix)
                : Map.of(KafkaRelay.ID_HEADER, change.id() + idSuffix, SNAPSHOT_HEADER, snapshot);
    }

    private static String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        return header == null || header.value() == null ? "" : new String(header.value(), UTF_8);
    }

    // A key's spelling must never change: it chooses the partition, and a tombstone removes only an equal key.
    private static @Nullable String key(RowChange change, Row row) {
        Map<String, @Nullable Object> key = new LinkedHashMap<>();
        change.key().asMap().keySet().forEach(column -> key.put(column, row.get(column)));
        return key.isEmpty() ? null : JsonText.of(key);
    }

    @Override
    public void flush() {
        sender.awaitAcknowledgements();
    }
}
