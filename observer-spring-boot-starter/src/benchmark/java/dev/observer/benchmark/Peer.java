package dev.observer.benchmark;

import static org.awaitility.Awaitility.await;

import dev.observer.support.PostgresDatabase;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.function.LongConsumer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's embedded engine on the table of orders. It hands over Connect's own records, which spares it JSON. */
final class Peer implements AutoCloseable {
    static final Map<String, String> TUNED = Map.of(
            "poll.interval.ms",
            "1",
            "max.batch.size",
            "8192",
            "max.queue.size",
            "32768",
            "record.processing.threads",
            "1");

    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final Thread thread;
    private final App.Counter counter = new App.Counter();

    /** It reads from the slot that {@link #prepare} made, and tells {@code onId} of each row. */
    Peer(PostgresDatabase database, Map<String, String> tuning, LongConsumer onId) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name",
                database.name(),
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "offset.storage",
                "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
                "database.hostname",
                database.server().host(),
                "database.port",
                "" + database.server().port(),
                "database.user",
                "postgres",
                "database.password",
                "",
                "database.dbname",
                database.name()));
        settings.putAll(Map.of(
                "topic.prefix",
                database.name(),
                "plugin.name",
                "pgoutput",
                "slot.name",
                database.name(),
                "publication.name",
                "peer",
                "table.include.list",
                "public.orders",
                "snapshot.mode",
                "no_data",
                "slot.drop.on.stop",
                "true"));
        settings.putAll(tuning);
        counter.onId = onId;
        engine = DebeziumEngine.create(Connect.class)
                .using(settings)
                .notifying(event -> {
                    if (event.value().key() instanceof Struct key
                            && key.schema().field("id") != null) {
                        counter.onId.accept(key.getInt64("id"));
                        counter.heard.incrementAndGet();
                    }
                })
                .build();
        thread = new Thread(engine, "peer");
        thread.start();
    }

    /** From here on the server keeps changes for the peer. */
    static void prepare(PostgresDatabase database) {
        database.admin()
                .execute(
                        "ALTER TABLE orders REPLICA IDENTITY FULL; DROP PUBLICATION IF EXISTS peer; CREATE PUBLICATION peer FOR TABLE orders");
        database.admin().queryForList("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", database.name());
    }

    App.Counter counter() {
        return counter;
    }

    void awaitHeard(long count) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(5))
                .until(() -> counter.heard.get() >= count);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        engine.close();
        thread.join();
    }
}
