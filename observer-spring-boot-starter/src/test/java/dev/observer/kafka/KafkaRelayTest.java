package dev.observer.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.RowChange;
import dev.observer.contract.MessagingContract;
import dev.observer.messaging.Outbox;
import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ParameterizedClass
@ValueSource(strings = {"main", "public"})
@Tag("slow")
class KafkaRelayTest extends DatabaseTest {
    private static Broker broker;

    private final String schema;
    private final String prefix = "test" + UUID.randomUUID().toString().substring(0, 8);

    KafkaRelayTest(String schema) {
        this.schema = schema;
    }

    @BeforeAll
    static void startBroker() throws Exception {
        broker = new Broker();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Override
    protected TestDatabase newDatabase() {
        return schema.equals("main") ? new SqliteDatabase() : new PostgresDatabase();
    }

    @ImportAutoConfiguration(KafkaAutoConfiguration.class)
    static class WithKafka {}

    private TestApp relay(String... more) {
        return start(Stream.concat(
                        Stream.of(
                                WithKafka.class,
                                "observer.kafka.enabled=true",
                                "observer.kafka.topic-prefix=" + prefix,
                                "spring.kafka.bootstrap-servers=" + broker.address(),
                                "spring.kafka.producer.value-serializer=" + LongSerializer.class.getName(),
                                "spring.kafka.producer.acks=0",
                                "observer.retry.initial-delay=50ms",
                                "observer.retry.max-delay=200ms"),
                        Arrays.stream(more))
                .toArray());
    }

    @Test
    void sendsRowsAndMessagesInDebeziumsEnvelope() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (0, 'old')");
        TestApp app = relay("observer.kafka.snapshot=true");
        app.awaitDelivery();
        app.execute(
                "INSERT INTO t VALUES (1, 'a\"')",
                "UPDATE t SET v = NULL WHERE id = 1",
                "UPDATE t SET id = 2 WHERE id = 1");
        app.bean(Outbox.class).publish(new MessagingContract.Note("hello"));
        List<RowChange> changes = app.events(RowChange.class);

        List<ConsumerRecord<String, String>> rows = read(schema + ".t");
        assertThat(rows)
                .map(KafkaRelayTest::text)
                .containsExactly(
                        "{\"id\":0} r null {\"id\":0,\"v\":\"old\"}",
                        "{\"id\":1} c null {\"id\":1,\"v\":\"a\\\"\"}",
                        "{\"id\":1} u {\"id\":1,\"v\":\"a\\\"\"} {\"id\":1,\"v\":null}",
                        "{\"id\":1} d {\"id\":1,\"v\":null} null",
                        "{\"id\":1} tombstone",
                        "{\"id\":2} c null {\"id\":2,\"v\":null}");
        assertThat(id(rows.get(1))).isEqualTo(changes.get(0).id());
        assertThat(rows).map(KafkaRelayTest::id).doesNotHaveDuplicates();
        JsonNode envelope = JsonMapper.shared().readTree(rows.get(1).value());
        assertThat(envelope.propertyNames()).containsExactly("before", "after", "source", "op", "ts_ms");
        assertThat(envelope.at("/source/table").asString()).isEqualTo("t");
        assertThat(read("note"))
                .map(KafkaRelayTest::text)
                .singleElement()
                .asString()
                .endsWith("c null {\"text\":\"hello\"}");
    }

    @Test
    void theCursorWaitsOutAnOutage() throws Exception {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = relay(
                "spring.kafka.producer.properties.max.block.ms=1000",
                "spring.kafka.producer.properties.request.timeout.ms=500",
                "spring.kafka.producer.properties.delivery.timeout.ms=1000");
        app.execute("INSERT INTO t VALUES (1)");
        TestApp.eventually(() -> assertThat(app.status("kafka.rows").lag()).isZero());
        broker.stop();
        try {
            app.execute("INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)");
            app.awaitState("kafka.rows", DurableConsumers.State.RETRYING);
            assertThat(app.status("kafka.rows").lag()).isEqualTo(2);
        } finally {
            broker.start();
        }
        TestApp.eventually(() -> assertThat(app.status("kafka.rows").lag()).isZero());
        assertThat(read(schema + ".t").stream().map(ConsumerRecord::key).distinct())
                .containsExactly("{\"id\":1}", "{\"id\":2}", "{\"id\":3}");
    }

    @Test
    void aKeyKeepsToOnePartitionWhateverTheApplicationsPartitioner() throws Exception {
        createCompacted(schema + ".t", 3);
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)");
        TestApp app =
                relay("spring.kafka.producer.properties.partitioner.class=" + RoundRobinPartitioner.class.getName());

        app.execute("INSERT INTO t VALUES (1, 0)", "UPDATE t SET v = 1", "UPDATE t SET v = 2");
        app.awaitDelivery();

        assertThat(Stream.of(0, 1, 2)
                        .map(partition -> read(schema + ".t", partition).size()))
                .containsExactlyInAnyOrder(3, 0, 0);
    }

    @Test
    void aCompactedTopicTakesRowsWithoutAPrimaryKey() throws Exception {
        createCompacted(schema + ".t", 1);
        database.execute("CREATE TABLE t (v INTEGER)");
        TestApp app = relay();

        app.execute("INSERT INTO t VALUES (1), (2)");

        assertThat(app.events(RowChange.class))
                .hasSize(2)
                .map(change -> "{\"observer-id\":\"" + change.id() + "\"}")
                .isEqualTo(read(schema + ".t").stream().map(ConsumerRecord::key).toList());
    }

    @Test
    void postgresTruncatesReachEveryPartitionAndItsTimesKeepTheirSeconds() throws Exception {
        database = closing(new PostgresDatabase());
        createCompacted("public.t", 2);
        database.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamptz, wall timestamp, clock time)");
        TestApp app = relay();

        app.execute("INSERT INTO t VALUES (1, '2024-01-02 03:04+00', '2024-01-02 03:04', '03:04')", "TRUNCATE t");
        app.awaitDelivery();

        String truncate = "{} t null null";
        String insert =
                "{\"id\":1} c null {\"id\":1,\"at\":\"2024-01-02T03:04:00Z\",\"wall\":\"2024-01-02T03:04:00\",\"clock\":\"03:04:00\"}";
        assertThat(Stream.of(0, 1)
                        .map(partition -> read("public.t", partition).stream()
                                .map(KafkaRelayTest::text)
                                .toList()))
                .containsExactlyInAnyOrder(List.of(insert, truncate, "{\"id\":1} tombstone"), List.of(truncate));
        assertThat(id(read("public.t", 1).get(0)))
                .isNotIn(read("public.t", 0).stream().map(KafkaRelayTest::id).toList());
    }

    @Test
    void aCompactedTopicTakesRowsWithoutAPrimaryKeyInOneBatchWithATruncate() throws Exception {
        database = closing(new PostgresDatabase());
        createCompacted("public.t", 1);
        database.execute("CREATE TABLE t (v int)");
        TestApp app = relay("spring.kafka.producer.properties.linger.ms=200");

        app.execute("DO $$ BEGIN TRUNCATE t; INSERT INTO t VALUES (1), (2); END $$");

        TestApp.eventually(() -> assertThat(read("public.t").stream()
                        .map(record -> text(record).replaceFirst("^\\S+ ", ""))
                        .distinct())
                .containsExactly("t null null", "c null {\"v\":1}", "c null {\"v\":2}"));
    }

    @Test
    void timesInArraysHaveSecondsAndAKeyKeepsItsSpelling() {
        database = closing(new PostgresDatabase());
        database.execute("CREATE TABLE t (at timestamptz PRIMARY KEY, more timestamp[])");
        TestApp app = relay();

        app.execute("INSERT INTO t VALUES ('2024-01-02 03:04+00', '{2024-01-02 03:04, NULL, 2024-01-02 03:04:05.6}')");
        app.awaitDelivery();

        assertThat(read("public.t"))
                .map(KafkaRelayTest::text)
                .containsExactly("{\"at\":\"2024-01-02T03:04Z\"} c null {\"at\":\"2024-01-02T03:04:00Z\","
                        + "\"more\":[\"2024-01-02T03:04:00\",null,\"2024-01-02T03:04:05.600\"]}");
    }

    @Test
    @Tag("mysql")
    void mysqlsRowsAndMessagesAreSentWithItsOwnTypes() {
        MysqlDatabase mysql = closing(new MysqlDatabase());
        database = mysql;
        database.execute("CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, took TIME, wall DATETIME)");
        TestApp app = relay();

        app.execute("INSERT INTO t VALUES (18446744073709551615, '-30:04:00', '2024-01-02 03:04')", "TRUNCATE t");
        app.bean(Outbox.class).publish(new MessagingContract.Note("hello"));
        app.awaitDelivery();

        assertThat(read(mysql.name() + ".t"))
                .map(KafkaRelayTest::text)
                .containsExactly(
                        "{\"id\":18446744073709551615} c null {\"id\":18446744073709551615,\"took\":\"PT-30H-4M\","
                                + "\"wall\":\"2024-01-02T03:04:00\"}",
                        "{} t null null",
                        "{\"id\":18446744073709551615} tombstone");
        assertThat(read("note")).hasSize(1);
    }

    @Test
    void aTruncateThatIsSentAgainEndsNoLaterRowAndKeepsItsIds() {
        database = closing(new PostgresDatabase());
        database.execute("CREATE TABLE t (id int PRIMARY KEY)");
        TestApp app = relay("observer.kafka.truncate-events=false");
        app.awaitDelivery();
        Position start = app.observer().currentPosition();
        app.execute("INSERT INTO t VALUES (1)", "TRUNCATE t", "INSERT INTO t VALUES (2)");
        app.awaitDelivery();
        List<String> first = read("public.t").stream()
                .map(record -> text(record) + " " + id(record))
                .toList();

        app.consumers().rewind("kafka.rows", start);

        TestApp.eventually(() -> assertThat(read("public.t"))
                .map(record -> text(record) + " " + id(record))
                .isEqualTo(Stream.concat(first.stream(), first.stream()).toList()));
        assertThat(first).hasSize(3);
        assertThat(keys("public.t")).containsExactly("{\"id\":2}");
    }

    /** Row 4 stays and is sent again, and row 2 gets a tombstone. */
    @ParameterizedTest
    @ValueSource(strings = {"4", "2"})
    void aResendEndsOnlyTheRowsThatWentAlsoIfItIsBrokenOff(String failingKey) {
        database = closing(new PostgresDatabase());
        database.execute(
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (3)",
                "CREATE TABLE rest PARTITION OF t DEFAULT",
                "INSERT INTO t SELECT generate_series(1, 4)");
        String[] settings = {
            "observer.kafka.snapshot=true",
            "spring.kafka.producer.properties.interceptor.classes=" + OneKeyFails.class.getName()
        };
        TestApp app = relay(settings);
        app.awaitDelivery();

        OneKeyFails.key = failingKey;
        app.execute("DROP TABLE low");
        app.awaitState("kafka.rows", DurableConsumers.State.RETRYING);
        app.close();
        OneKeyFails.key = "none";
        relay(settings).awaitDelivery();

        assertThat(keys("public.t")).containsExactlyInAnyOrder("{\"id\":3}", "{\"id\":4}");
        assertThat(read("public.t"))
                .map(KafkaRelayTest::text)
                .doesNotContain("{\"id\":3} tombstone", "{\"id\":4} tombstone");
    }

    /** Makes the records of one key too large to send. */
    public static class OneKeyFails implements ProducerInterceptor<String, String> {
        static volatile String key = "none";

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record.key().contains(key)
                    ? new ProducerRecord<>(record.topic(), record.key(), "x".repeat(2_000_000))
                    : record;
        }

        @Override
        public void close() {}
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDroppedOrRenamedTableLeavesNoRows(boolean snapshot) {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)", "CREATE TABLE u (id INTEGER PRIMARY KEY)");
        TestApp app = relay("observer.kafka.snapshot=" + snapshot);
        app.execute("INSERT INTO t VALUES (1)", "INSERT INTO u VALUES (2)");
        app.awaitDelivery();

        app.execute("DROP TABLE t", "ALTER TABLE u RENAME TO v");
        app.awaitDelivery();

        assertThat(read(schema + ".t")).map(KafkaRelayTest::text).endsWith("{\"id\":1} tombstone");
        assertThat(read(schema + ".u")).map(KafkaRelayTest::text).endsWith("{\"id\":2} tombstone");
        if (snapshot) {
            assertThat(keys(schema + ".v")).containsExactly("{\"id\":2}");
        }
    }

    @Test
    void tablesWhoseNamesKafkaCannotTellApartHaveTopicsOfTheirOwn() throws Exception {
        List<String> tables = List.of("a_b", "a.b", "aäb", "aöb");
        tables.forEach(table -> database.execute("CREATE TABLE \"" + table + "\" (id INTEGER PRIMARY KEY)"));
        TestApp app = relay();

        tables.forEach(table -> app.execute("INSERT INTO \"" + table + "\" VALUES (1)"));
        app.awaitDelivery();

        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            assertThat(admin.listTopics().names().get())
                    .filteredOn(topic -> topic.startsWith(prefix))
                    .hasSize(4)
                    .contains(prefix + "." + schema + ".a_b");
        }
    }

    /** Shows which producers are open. */
    public static class OpenProducers implements ProducerInterceptor<String, String> {
        static final Set<OpenProducers> ALL = ConcurrentHashMap.newKeySet();
        static volatile boolean oversized;

        @Override
        public void configure(Map<String, ?> settings) {
            ALL.add(this);
        }

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            boolean spoil = oversized;
            oversized = false;
            return spoil ? new ProducerRecord<>(record.topic(), record.key(), "x".repeat(2_000_000)) : record;
        }

        @Override
        public void close() {
            ALL.remove(this);
        }
    }

    @Test
    void replacesAProducerThatHasFailedAndClosesItWhileTheContextIsStopped() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY)");
        TestApp app = relay("spring.kafka.producer.properties.interceptor.classes=" + OpenProducers.class.getName());
        app.execute("INSERT INTO t VALUES (1)");
        app.awaitDelivery();
        Set<OpenProducers> first = Set.copyOf(OpenProducers.ALL);

        OpenProducers.oversized = true;
        app.execute("INSERT INTO t VALUES (2)");
        TestApp.eventually(() -> assertThat(read(schema + ".t")).hasSize(2));
        assertThat(OpenProducers.ALL).hasSize(1).doesNotContainAnyElementsOf(first);

        app.context().stop();
        assertThat(OpenProducers.ALL).isEmpty();

        app.context().start();
        app.execute("INSERT INTO t VALUES (3)");
        TestApp.eventually(
                () -> assertThat(read(schema + ".t")).map(ConsumerRecord::key).contains("{\"id\":3}"));
    }

    private void createCompacted(String topic, int partitions) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            NewTopic compacted = new NewTopic(prefix + "." + topic, partitions, (short) 1)
                    .configs(Map.of("cleanup.policy", "compact"));
            admin.createTopics(List.of(compacted)).all().get();
        }
    }

    private List<ConsumerRecord<String, String>> read(String topic) {
        return read(topic, 0);
    }

    private List<ConsumerRecord<String, String>> read(String topic, int number) {
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.address(), "auto.offset.reset", "earliest", "fetch.max.wait.ms", 10),
                new StringDeserializer(),
                new StringDeserializer())) {
            TopicPartition partition = new TopicPartition(prefix + "." + topic, number);
            consumer.assign(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    /** Those whose last record is a row. */
    private Set<String> keys(String topic) {
        Map<String, String> last = new HashMap<>();
        read(topic).forEach(record -> last.compute(record.key(), (key, earlier) -> record.value()));
        return last.keySet();
    }

    private static String id(ConsumerRecord<String, String> record) {
        return new String(record.headers().lastHeader("observer-id").value(), StandardCharsets.UTF_8);
    }

    private static String text(ConsumerRecord<String, String> record) {
        if (record.value() == null) {
            return record.key() + " tombstone";
        }
        JsonNode envelope = JsonMapper.shared().readTree(record.value());
        return record.key() + " " + envelope.get("op").asString() + " " + envelope.get("before") + " "
                + envelope.get("after");
    }
}
